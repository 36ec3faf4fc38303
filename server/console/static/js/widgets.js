// Parts that several pages share.

import { fill, h, svg } from "./dom.js";
import { capitalised, fromNow, integer, moment, percent } from "./format.js";

/** How many categorical colours the theme has, as the classes hue-0 and up. */
export const HUES = 8;
export const hueClass = (index) => `hue-${index % HUES}`;

export const button = (label, onclick, style = "") => h("button", { type: "button", class: style, onclick }, label);
export const chip = (text) => h("span.chip", text);
export const hint = (...text) => h("p.hint", text);
export const loading = () => h("p.loading", { role: "status" }, "Loading…");
export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, { role: tone === "bad" ? "alert" : "status" }, content);
export const meter = (share) =>
  svg("svg.meter", { "aria-hidden": "true" }, svg("rect", { width: `${100 * share}%`, height: "100%" }));
export const time = (at) => h("time", { datetime: at, title: moment(at) }, fromNow(at));
const failure = (error) => notice("bad", capitalised(error.message));

export const labelled = (label, control, help) => h("label.field", h("span", label), control, help && h("small", help));

export const textInput = (attributes) =>
  h("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/** Makes a menu of [value, label] pairs. */
export const select = (options, attributes = {}) =>
  h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value }, label)),
  );

export const card = (title, aside, ...content) =>
  h("section.card", h("header", h("h2", title), aside && h("div.aside", aside)), content);

export const emptyState = (title, text, ...actions) =>
  h("div.empty", h("h2", title), h("p", text), actions.length > 0 && h("div.actions", actions));

/** Lists [term, value] pairs. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(Boolean).map(([term, value]) => h("div", h("dt", term), h("dd", value))),
  );

/** Lists [label, share] pairs as bars. */
export const shares = (pairs) =>
  h(
    "ul.shares",
    pairs.map(([label, share]) => h("li", h("span", label), h("b", percent(share)), meter(share))),
  );

/** Makes a table of columns {title, cell, numeric}. At phone width each cell carries its title. */
export function table(columns, entries) {
  const style = (column) => column.numeric && "numeric";
  const cells = (entry) => columns.map((c) => h("td", { class: style(c), "data-title": c.title }, c.cell(entry)));
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        columns.map((c) => h("th", { scope: "col", class: style(c) }, c.title)),
      ),
    ),
    h(
      "tbody",
      entries.map((entry) => h("tr", cells(entry))),
    ),
  );
}

export function form(submit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { onsubmit }, content);
}

/**
 * Makes a region that shows what a task returns, or why it failed. A task that has been overtaken by a later one
 * shows nothing, and can ask whether it has been.
 */
export function outlet(...initial) {
  const element = h("div.outlet", { "aria-live": "polite" }, initial);
  let latest;
  async function show(task) {
    const turn = (latest = Symbol());
    const isCurrent = () => turn === latest;
    element.ariaBusy = "true";
    const content = await task(isCurrent).catch(failure);
    if (isCurrent()) fill(element, content).ariaBusy = "false";
  }
  return { element, show };
}

/** Shows a list a page at a time. load(offset, size) returns {entries, total}, and render draws the entries. */
export function pager(size, load, render) {
  const page = outlet(loading());
  const range = h("span");
  const previous = button("Previous", () => turnTo(offset - size), "quiet");
  const next = button("Next", () => turnTo(offset + size), "quiet");
  const controls = h("div.pager", { hidden: true }, range, previous, next);
  let offset = 0;

  function turnTo(start) {
    return page.show(async (isCurrent) => {
      const { entries, total } = await load(start, size);
      if (!isCurrent()) return null;
      const focused = document.activeElement;
      offset = start;
      fill(range, `${integer(start + 1)}–${integer(start + entries.length)} of ${integer(total)}`);
      controls.hidden = total <= size;
      previous.disabled = start === 0;
      next.disabled = start + size >= total;
      if (focused === next && next.disabled) previous.focus();
      if (focused === previous && previous.disabled) next.focus();
      return render(entries);
    });
  }
  page.element.ariaLive = "off";
  turnTo(0);
  return { element: h("div", page.element, controls), turnTo };
}

/** Pages a list that the server holds. */
export const serverPages = (api, list, query) => async (offset, limit) => {
  const page = await api.get(list, { ...query, offset, limit });
  return { entries: page[list], total: page.total };
};

/** Pages a list that is at hand, under a search box that keeps the entries whose text holds every word typed. */
export function searchable(entries, { label, size, textOf, render }) {
  const box = textInput({ type: "search", placeholder: label, "aria-label": label, oninput: () => pages.turnTo(0) });
  async function load(offset) {
    const wanted = box.value.toLowerCase().split(/\s+/);
    const found = entries.filter((entry) => wanted.every((word) => textOf(entry).toLowerCase().includes(word)));
    return { entries: found.slice(offset, offset + size), total: found.length };
  }
  const pages = pager(size, load, (found) => (found.length > 0 ? render(found) : hint("Nothing matches.")));
  return { box, element: pages.element };
}
