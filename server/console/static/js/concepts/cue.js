// Builds a cue item by item, and shows what the memory expects after it.

import { fill, h } from "../dom.js";
import { percent } from "../format.js";
import { button, card, form, hint, labelled, outlet, shares, textInput } from "../widgets.js";
import { itemChips } from "./items.js";

const CANDIDATES = 6;
const SURPRISING = 0.95; // about one ordinary row in twenty lies above this
const EXAMPLES = 3; // of completions, and of concepts

export function cueCard(api, fields, ordered) {
  const listField = ["items", "tags", "text"].map((type) => fields.find((field) => field.type === type)).find(Boolean);
  const isText = listField?.type === "text";
  const input = textInput({ placeholder: isText ? "some words" : "one item, another" });
  const chips = h("div.chips.cue");
  const answer = outlet();
  let items = [];

  // Items do not remember their field, so any field that holds a list can carry them all.
  const rowOf = () =>
    Object.fromEntries(
      listField ? [[listField.name, isText ? items.join(" ") : items]] : fields.map((f, i) => [f.name, items[i]]),
    );

  function ask(cue) {
    items = cue;
    const remove = (i) => () => change(items.toSpliced(i, 1));
    fill(
      chips,
      items.map((item, i) =>
        h("button.chip", { "aria-label": `Remove ${item}`, onclick: remove(i) }, item, h("small", " ×")),
      ),
    );
    answer.show(async () => {
      const [reply] = (await api.recall([rowOf()], { top: CANDIDATES })).answers;
      return describe(reply, items, ordered, (item) => change([...items, item]));
    });
  }

  function change(cue) {
    ask(cue);
    chips.focus({ focusVisible: false }); // the button that was pressed is about to go
  }

  function add() {
    const typed = input.value.split(isText ? /\s+/ : /[,|]/).map((item) => item.trim());
    input.value = "";
    ask([...items, ...typed.filter(Boolean)]);
  }

  chips.tabIndex = -1;
  ask([]);
  const entry = form(add, h("div.joined", labelled("Add to the cue", input), h("button.primary", "Add")));
  return card(ordered ? "What comes next?" : "What goes with it?", null, entry, chips, answer.element);
}

function describe(
  { next, surprise, surprise_so_far, completions = [], concepts = [], most_surprising },
  items,
  ordered,
  append,
) {
  const choices = shares(next.map(({ item, probability }) => [button(item, () => append(item), "link"), probability]));
  if (items.length === 0) {
    return next.length > 0
      ? [h("h3", ordered ? "Rows begin with" : "Commonest"), choices]
      : hint("Add an item to see what follows.");
  }
  if (surprise === null) return hint("The cue holds nothing that the memory has learned.");
  const gauge = (title, rank) => h("div", { class: rank > SURPRISING && "alarming" }, shares([[title, rank]]));
  const ending = ({ items, probability }) =>
    h(
      "li.beside",
      items.length > 0 ? itemChips(items, true) : h("small", "It ends here."),
      h("b", percent(probability)),
    );
  return [
    h("h3", ordered ? "Next" : "Goes with"),
    choices,
    h("h3", "Surprise"),
    gauge("So far", surprise_so_far),
    h("div.muted", shares([["If the row ended here", surprise]])),
    surprise_so_far > SURPRISING &&
      typeof most_surprising?.item === "string" &&
      hint(`Least expected: “${most_surprising.item}”.`),
    completions.length > 0 && [h("h3", "Likely endings"), h("ul.reasons", completions.slice(0, EXAMPLES).map(ending))],
    concepts.length > 0 && [
      h("h3", "Concepts that fire"),
      h(
        "ul.reasons",
        concepts.slice(0, EXAMPLES).map((c) => h("li", itemChips(c.items))),
      ),
    ],
  ];
}
