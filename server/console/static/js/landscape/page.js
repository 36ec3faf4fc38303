// The landscape page: the map, a cue to drop on it, and the attractors.

import { h } from "../dom.js";
import { count, number, percent } from "../format.js";
import { rowForm } from "../rowform.js";
import { card, emptyState, facts, hint, hueClass, notice, outlet, select, shares } from "../widgets.js";
import { attractorsCard, coordinate } from "./attractors.js";
import { LandscapeMap, titleOf } from "./map.js";
import { columnAxis, principalAxes, Space } from "./space.js";
import { View } from "./view.js";

const NOVEL = 0.95; // about one ordinary row in twenty lies above this
const FILLED_SHOWN = 8;

export async function landscapePage({ api, memory }) {
  const [dents, attractors] = await Promise.all([api.all("dents"), api.all("attractors")]);
  if (dents.length === 0)
    return emptyState("No dents yet", "The map appears once a stream has filled its first window.");
  const { sigma, window = 1 } = memory.settings;
  const space = new Space(
    dents,
    memory.fields.map((field) => field.name),
  );
  const answer = outlet(hint("Click the map, or type some of a row's fields. The memory fills in the rest."));

  function descend(readCue) {
    answer.show(async (isCurrent) => {
      const cue = readCue();
      const { answers, unknown } = await api.recall(window > 1 ? rowsOfWindow(cue, space, window) : [cue]);
      const { path, filled } = answers.at(-1);
      // A cue that no well reaches has no path, and stays where it is.
      if (isCurrent()) map.descend(path ?? [{ ...cue, ...filled }].filter((point) => space.holds(point)));
      return [
        unknown && notice("warn", `Not known to this memory: ${unknown.join(", ")}`),
        describe(answers.at(-1), attractors),
      ];
    });
  }
  const placeholder = (field) => (field.isList ? `[${count(field.length, "number")}]` : null);
  const cueForm = rowForm(
    space.fields.map((field) => ({ name: field.name, placeholder: placeholder(field) })),
    "Descend",
    descend,
  );

  function onPick(cue) {
    cueForm.write(cue);
    descend(() => cue);
  }
  const map = new LandscapeMap({ dents, attractors, sigma, onPick });
  const menus = axisMenus(space, (axes) => map.look(new View(space, axes, sigma)));
  const caption = hint(
    `${count(attractors.length, "basin")} from ${count(dents.length, "dent")}. Deeper colour is lower energy, where rows are common.`,
  );
  return h(
    "div.stack",
    h(
      "div.split",
      card("Energy surface", menus, map.element, caption),
      card("Drop a cue", null, cueForm.element, answer.element),
    ),
    attractorsCard(api, attractors, space.fields, () => map.drawAttractors()),
  );
}

/** Calls look with the first axes at once, and returns the menus that choose others. */
function axisMenus(space, look) {
  const axis = (column) => columnAxis(space, Number(column));
  if (space.columns.length <= 2) return void look(space.columns.map((_, column) => axis(column)));

  const components = principalAxes(space);
  const columns = space.columns.map(({ title }, column) => [column, title]);
  const across = select([["", "Principal components"], ...columns], { "aria-label": "Across", onchange: update });
  const up = select(columns, { "aria-label": "Up", onchange: update });
  const second = h("span.inline", "against", up);

  function update() {
    second.hidden = across.value === "";
    if (up.value === across.value) up.value = across.value === "0" ? "1" : "0";
    look(second.hidden ? components : [axis(across.value), axis(up.value)]);
  }
  update();
  return [across, second];
}

/** Turns a cue's lists into the rows of a window, oldest first. A shorter list continues the learned stream. */
function rowsOfWindow(cue, space, window) {
  const rows = [];
  for (const [name, value] of Object.entries(cue)) {
    const width = (space.fields.find((field) => field.name === name)?.length ?? window) / window;
    const values = [value].flat();
    for (let age = 0; values.length > 0; age++) {
      (rows[age] ??= []).push([name, width > 1 ? values.splice(-width) : values.pop()]);
    }
  }
  return rows.reverse().map(Object.fromEntries);
}

function describe({ attractor, name, mass, novelty, filled, unusual = [] }, attractors) {
  if (novelty === null) return hint("The cue holds too little for an answer.");
  const rank = attractors.findIndex(({ id }) => id === attractor);
  const verdict =
    attractor === null
      ? [h("small", "Settles in"), h("strong", "No basin"), h("small", "It stays put: no well reaches this far.")]
      : [
          h("small", "Settles in"),
          h("strong", rank >= 0 && h("span.dot", { class: hueClass(rank) }), titleOf({ id: attractor, name })),
          h("small", `with ${count(mass, "row")}`),
        ];
  const completed = Object.entries(filled).slice(0, FILLED_SHOWN);
  const reason = ({ field, share, expected }) => [
    [field, expected !== undefined && h("small", ` usually ${number(expected)}`)],
    share,
  ];
  return [
    h("div.verdict", verdict),
    h(
      "div",
      { class: novelty > NOVEL && "alarming" },
      shares([[["Novelty", h("small", " as a rank among learned rows")], novelty]]),
    ),
    completed.length > 0 && [
      h("h3", "Filled in"),
      facts(completed.map(([field, value]) => [field, coordinate(value)])),
    ],
    novelty > NOVEL && unusual.length > 0 && [h("h3", "What is unusual"), shares(unusual.map(reason))],
  ];
}
