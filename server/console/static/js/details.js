// A memory's settings, counts and fields.

import { h } from "./dom.js";
import { integer, moment, words } from "./format.js";
import { card, facts, hint, searchable } from "./widgets.js";

const PAGE_SIZE = 60;

export function detailsPage({ memory }) {
  const { fields: declared = {}, ...settings } = memory.settings;
  const learned = new Set(memory.fields.map((field) => field.name));
  const unlearned = Object.entries(declared).filter(([name]) => !learned.has(name));
  const fields = [...memory.fields, ...unlearned.map(([name, type]) => ({ name, type }))];
  const render = (page) => facts(page.map(({ name, type, width }) => [name, width ? `${type} × ${width}` : type]));
  const list = searchable(fields, { label: "Search fields", size: PAGE_SIZE, textOf: (field) => field.name, render });
  const listed = (values, format) => Object.entries(values).map(([name, value]) => [words(name), format(value)]);
  return h(
    "div.split",
    fields.length > 0
      ? card("Fields, and how they are read", list.box, list.element)
      : card("Fields", null, hint("Fields appear as rows bring them.")),
    h(
      "div.stack",
      card("Settings", null, facts([...listed(settings, String), ["created", moment(memory.created_at)]])),
      memory.counts && card("Counts", null, facts(listed(memory.counts, integer))),
    ),
  );
}
