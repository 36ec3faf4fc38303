import { h } from "../dom.js";
import { integer } from "../format.js";
import { chip } from "../widgets.js";

const MOST_CHIPS = 24;

/** Shows items as a set, or with arrows as a sequence. */
export function itemChips(items, ordered = false) {
  const hidden = items.length - MOST_CHIPS;
  const chips = items.slice(0, MOST_CHIPS).map((item, i) => [ordered && i > 0 && h("span.arrow", "→"), chip(item)]);
  return h("div.chips", chips, hidden > 0 && h("small", `and ${integer(hidden)} more`));
}
