// Browses the trees of a concepts memory. A branch is drawn when it is opened.

import { h } from "../dom.js";
import { compact, count, integer } from "../format.js";
import { button, card, form, hint, loading, meter, outlet, pager, serverPages, textInput } from "../widgets.js";

const BASES_PER_PAGE = 12;
const DEPTH = 5; // the most that the server lists
const BRANCHES_AT_ONCE = 8;

export function treesCard(api, ordered) {
  const tree = outlet(loading());
  let current;

  /** Shows the tree of a path's first item, opened along the rest. */
  function open([base, ...rest], focus) {
    current = base;
    markCurrent(bases.element);
    const shown = tree.show(async () => {
      const [root] = (await api.get("trees", { base, depth: DEPTH })).trees;
      if (!root) return hint(`No tree starts with “${base}”. Items match exactly.`);
      const about = `${count(root.count, "time")}${root.ends ? `, ${integer(root.ends)} at the end` : ""}. ${ordered ? "Followed by" : "Found with"}:`;
      const heading = h("p.root", { tabindex: -1 }, h("strong", root.item), " ", h("small", about));
      return [
        heading,
        root.children ? branches(root, rest.length > 0 ? rest : [root.children[0].item], open) : hint("Nothing yet."),
      ];
    });
    if (focus) shown.then(() => tree.element.querySelector(".root")?.focus());
  }

  function markCurrent(list) {
    for (const entry of list.querySelectorAll(".menu button")) entry.ariaCurrent = String(entry.value === current);
    return list;
  }

  function baseList(trees) {
    if (trees.length === 0) return void tree.show(async () => hint("No item is remembered."));
    if (current === undefined) open([trees[0].item]);
    const entry = ({ item, count }) =>
      h("button", { value: item, onclick: () => open([item]) }, h("span", item), h("small", compact(count)));
    return markCurrent(
      h(
        "ul.menu",
        trees.map((base) => h("li", entry(base))),
      ),
    );
  }

  const bases = pager(BASES_PER_PAGE, serverPages(api, "trees", { depth: 0 }), baseList);
  const search = textInput({
    type: "search",
    required: true,
    placeholder: "Go to an item",
    "aria-label": "Go to an item's tree",
  });
  return card(
    "Trees",
    form(() => open([search.value]), search),
    h("div.browser", bases.element, tree.element),
  );
}

function branches(parent, path, open) {
  const list = h("ul.tree");
  const more = h("li");

  function showFrom(first) {
    const end = Math.max(first + BRANCHES_AT_ONCE, parent.children.findIndex((child) => child.item === path[0]) + 1);
    const added = parent.children
      .slice(first, end)
      .map((child) => h("li", branch(child, parent, child.item === path[0] && path.slice(1), open)));
    const waiting = parent.children.length - end;
    more.replaceChildren();
    if (waiting > 0)
      more.append(
        button(`${integer(waiting)} more`, () => showFrom(end).querySelector("[tabindex], summary").focus(), "quiet"),
      );
    else if (parent.more) more.append(h("small", `and ${integer(parent.more)} rarer`));
    list.append(...added, more);
    return added[0];
  }
  showFrom(0);
  return list;
}

/** path is false for a closed branch. For an open one it holds the items to open below. */
function branch(node, parent, path, open) {
  const link = node.link && button(`goes on as ${node.link.join(" → ")}`, () => open(node.link, true), "link");
  const line = [h("span.item", node.item), h("small", integer(node.count)), meter(node.count / parent.count)];
  if (!node.children && !link) return h("div.node", { tabindex: -1 }, line);

  const details = h("details", { open: Boolean(path) }, h("summary.node", line));
  const unfold = () => details.append(h("div.below", link, node.children && branches(node, path || [], open)));
  if (path) unfold();
  else details.addEventListener("toggle", unfold, { once: true });
  return details;
}
