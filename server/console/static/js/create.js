// The dialog that creates a memory.

import { memoryAPI } from "./api.js";
import { fill, h } from "./dom.js";
import { kinds } from "./kinds.js";
import { button, form, labelled, outlet, textInput } from "./widgets.js";

const sleep = {
  name: "sleep",
  label: "Sleep",
  type: "text",
  help: "A cron line, or off. Nightly at 03:00 if left empty.",
};

export function createDialog() {
  const name = textInput({ required: true, maxlength: 128, pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*" });
  const fields = h("div.fields");
  const result = outlet();
  let kind, inputs;

  function choose(chosen) {
    kind = chosen;
    inputs = [...kinds[kind].settings, sleep].map((setting) => [setting, inputFor(setting)]);
    fill(
      fields,
      inputs.map(([setting, input]) => labelled(setting.label, input, setting.help)),
    );
  }

  async function create() {
    const given = inputs
      .filter(([, input]) => input.value !== "")
      .map(([setting, input]) => [setting.name, valueOf(input)]);
    await memoryAPI(name.value).create({ kind, ...Object.fromEntries(given) });
    location.hash = `/${name.value}/learn`;
  }

  choose("landscape");
  const choices = Object.entries(kinds).map(([value, { title, purpose }]) => {
    const radio = h("input", {
      type: "radio",
      name: "kind",
      value,
      checked: value === kind,
      onchange: () => choose(value),
    });
    return h("label.choice", radio, h("b", title), h("small", purpose));
  });
  const dialog = h(
    "dialog",
    { "aria-label": "New memory" },
    form(
      () => result.show(create),
      h("h2", "New memory"),
      labelled("Name", name, "Letters, digits, dots, dashes and underscores."),
      h("fieldset.choices", { "aria-label": "Kind" }, choices),
      fields,
      result.element,
      h(
        "div.actions",
        h("button.primary", "Create"),
        button("Cancel", () => dialog.close(), "quiet"),
      ),
    ),
  );
  return dialog;
}

const inputFor = ({ name, type, required }) =>
  textInput({ name, type, required, step: "any", checked: type === "checkbox" });

function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  return input.type === "number" ? input.valueAsNumber : input.value;
}
