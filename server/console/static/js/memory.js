// The frame around one memory's pages: its name, its figures and its tabs.

import { memoryAPI } from "./api.js";
import { detailsPage } from "./details.js";
import { fill, h } from "./dom.js";
import { bytes, count, integer } from "./format.js";
import { kindBadge, kinds } from "./kinds.js";
import { acceptDrops, learnFile, learnPage } from "./learn/page.js";
import { sleepPage } from "./sleep.js";
import { emptyState, facts, loading, notice, outlet, time } from "./widgets.js";

export const health = (memory) => h(`span.health.${memory.state === "ready" ? "good" : "bad"}`, memory.state);
export const lastSleep = (memory) => (memory.last_sleep ? time(memory.last_sleep) : "never");
export const nextSleep = (memory) => (memory.next_sleep ? time(memory.next_sleep) : "off");

export async function memoryPage(name, tab) {
  const api = memoryAPI(name);
  const memory = await api.describe();
  const kind = kinds[memory.kind];
  const figures = h("div.figures", summary(memory));
  const refresh = async () => fill(figures, summary(await api.describe()));

  const tabs = [
    { path: "", title: kind.title, page: memory.rows > 0 ? kind.page : untaughtPage },
    { path: "learn", title: "Learn", page: learnPage },
    { path: "sleep", title: "Sleep", page: sleepPage },
    { path: "details", title: "Details", page: detailsPage },
  ];
  const current = tabs.find(({ path }) => path === tab) ?? tabs[0];
  const link = (t) => h("a", { href: `#/${name}/${t.path}`, "aria-current": t === current && "page" }, t.title);
  const title = h(
    "div.title",
    h("a.crumb", { href: "#/" }, "Memories"),
    h("h1", { tabindex: -1 }, name),
    kindBadge(memory.kind),
  );
  const head = h("header.page-head", title, figures);
  if (memory.state === "damaged") return [head, damagePage(memory)];

  const body = outlet(loading());
  body.element.ariaLive = "off";
  body.show(async () => current.page({ api, memory, kind, refresh }));
  acceptDrops(body.element, (file) => learnFile(name, file));
  return [head, h("nav.tabs", { "aria-label": "Pages of this memory" }, tabs.map(link)), body.element];
}

const summary = (memory) =>
  facts([
    ["Rows", integer(memory.rows)],
    ["Size", `${count(memory.size.elements, kinds[memory.kind].element)}, ${bytes(memory.size.bytes)}`],
    ["Health", health(memory)],
    ["Last sleep", lastSleep(memory)],
    ["Next sleep", nextSleep(memory)],
  ]);

const untaughtPage = ({ memory, kind }) =>
  emptyState(
    "Nothing learned yet",
    `${kind.purpose} Drop a CSV or JSON file here to begin.`,
    h("a.button.primary", { href: `#/${memory.name}/learn` }, "Teach it"),
  );

const damagePage = (memory) =>
  h(
    "section.card.prose",
    h("h2", "This memory is damaged"),
    notice("bad", memory.damage),
    h(
      "p",
      "It neither learns nor answers until it is repaired. The other memories are not affected. Stop the server, then run:",
    ),
    h("pre", "basin check    # says what a repair would drop\nbasin repair   # goes back to the last good entry"),
    h("p", "If too much would be dropped, restore a backup instead."),
  );
