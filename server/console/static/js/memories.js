// The list of memories.

import { listMemories } from "./api.js";
import { createDialog } from "./create.js";
import { h } from "./dom.js";
import { bytes, count, integer } from "./format.js";
import { kindBadge } from "./kinds.js";
import { acceptDrops, learnFile } from "./learn/page.js";
import { health, lastSleep, nextSleep } from "./memory.js";
import { button, card, emptyState, hint, searchable, table } from "./widgets.js";

const PAGE_SIZE = 50;

const columns = [
  { title: "Name", cell: (m) => h("a.name", { href: `#/${m.name}` }, m.name) },
  { title: "Kind", cell: (m) => kindBadge(m.kind) },
  { title: "Rows", numeric: true, cell: (m) => integer(m.rows) },
  { title: "Size", numeric: true, cell: (m) => bytes(m.size.bytes) },
  { title: "Health", cell: health },
  { title: "Last sleep", cell: lastSleep },
  { title: "Next sleep", cell: nextSleep },
];

export async function memoriesPage() {
  const memories = await listMemories();
  const dialog = createDialog();
  const create = button("New memory", () => dialog.showModal(), "primary");
  const title = h("h1", { tabindex: -1 }, "Memories");
  if (memories.length === 0) {
    const text = [
      "Create one and drop a file on it. To see one of each kind at work, run ",
      h("code", "basin serve --demo"),
      ".",
    ];
    return [h("header.page-head", title), emptyState("No memories yet", text, create), dialog];
  }
  const textOf = (m) => `${m.name} ${m.kind} ${m.state}`;
  const list = searchable(memories, { label: "Search memories", size: PAGE_SIZE, textOf, render: memoryTable });
  return [
    h("header.page-head", title, create),
    card(count(memories.length, "memory", "memories"), list.box, list.element),
    hint("Drop a CSV or JSON file on a memory to teach it."),
    dialog,
  ];
}

function memoryTable(memories) {
  const element = table(columns, memories);
  memories.forEach(({ name }, i) => acceptDrops(element.tBodies[0].rows[i], (file) => learnFile(name, file)));
  return element;
}
