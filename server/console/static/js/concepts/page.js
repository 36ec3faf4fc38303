// The concepts page: the trees, the concepts, and a cue to follow.

import { h } from "../dom.js";
import { integer } from "../format.js";
import { card, hint, pager, serverPages, table } from "../widgets.js";
import { cueCard } from "./cue.js";
import { itemChips } from "./items.js";
import { treesCard } from "./trees.js";

const PAGE_SIZE = 8;

const columns = [
  { title: "Items that recur together", cell: (concept) => itemChips(concept.items) },
  { title: "Rows", numeric: true, cell: (concept) => integer(concept.rows) },
];

export function conceptsPage({ api, memory }) {
  const ordered = memory.settings.ordered !== false;
  const render = (concepts) =>
    concepts.length > 0
      ? table(columns, concepts)
      : hint("None yet. A concept needs two items that recur together in five rows.");
  const concepts = card("Concepts", null, pager(PAGE_SIZE, serverPages(api, "concepts"), render).element);
  return h(
    "div.split.side-first",
    h("div.stack", treesCard(api, ordered), concepts),
    cueCard(api, memory.fields, ordered),
  );
}
