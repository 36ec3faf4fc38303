// A form for one row: an input for each field, or the row as JSON.

import { h } from "./dom.js";
import { button, form, labelled, textInput } from "./widgets.js";

const FEW_INPUTS = 3; // so few can each have a line
const MOST_INPUTS = 40; // beyond this, nobody types a row by hand

/**
 * Makes the form. It calls ask with a function that returns the row, or throws if the row cannot be read. Values are
 * sent as typed, since the server reads text that spells a number as that number.
 */
export function rowForm(fields, action, ask) {
  const inputs = new Map(fields.slice(0, MOST_INPUTS).map((f) => [f.name, textInput({ placeholder: f.placeholder })]));
  const grid = h(
    "div.fields",
    { class: inputs.size <= FEW_INPUTS && "roomy" },
    [...inputs].map(([name, input]) => labelled(name, input)),
  );
  const json = h("textarea", {
    rows: 5,
    spellcheck: "false",
    "aria-label": "The row as JSON",
    placeholder: '{"field": 1}',
  });
  const toggle = button("", () => useJSON(json.hidden), "quiet");

  function useJSON(chosen) {
    json.hidden = !chosen;
    grid.hidden = chosen;
    toggle.textContent = chosen ? "Use the fields" : "Use JSON";
  }

  function read() {
    if (!json.hidden) return parse(json.value);
    const typed = [...inputs].map(([name, input]) => [name, input.value.trim()]).filter(([, text]) => text !== "");
    if (typed.length === 0) throw new Error("Fill in at least one field.");
    return Object.fromEntries(typed.map(([name, text]) => [name, /^\[.*\]$/.test(text) ? listOrText(text) : text]));
  }

  /** Puts a row in the form. */
  function write(row) {
    for (const [name, input] of inputs) input.value = Object.hasOwn(row, name) ? JSON.stringify(row[name]) : "";
    json.value = JSON.stringify(row);
  }

  useJSON(fields.length > MOST_INPUTS);
  return { write, element: form(() => ask(read), grid, json, h("div.actions", h("button.primary", action), toggle)) };
}

function listOrText(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function parse(text) {
  const row = listOrText(text);
  if (row?.constructor !== Object) throw new Error('Write the row as one JSON object, such as {"field": 1}.');
  return row;
}
