// The page that takes a file, and reports on its upload.

import { memoryAPI } from "../api.js";
import { fill, h } from "../dom.js";
import { bytes, count, integer } from "../format.js";
import { button, card, chip, hint, labelled, notice, select } from "../widgets.js";
import { Upload } from "./upload.js";

const DETECT = ["", "Work it out"];
const DELIMITERS = [DETECT, [",", "Comma"], [";", "Semicolon"], ["tab", "Tab"], ["|", "Bar"]];
const DECIMAL_MARKS = [DETECT, [".", "Point: 1,234.5"], [",", "Comma: 1.234,5"]];

/** By the memory's name: its latest upload, its dialect, and what shows the upload while its page is open. */
const lessons = new Map();

function lessonOf(name) {
  if (!lessons.has(name)) lessons.set(name, { dialect: { delimiter: "", decimal: "" } });
  return lessons.get(name);
}

addEventListener("beforeunload", (event) => {
  if ([...lessons.values()].some(({ upload }) => upload?.state === "running")) event.preventDefault();
});

/** Makes an element take a file that is dropped on it. */
export function acceptDrops(element, take) {
  element.addEventListener("dragover", (event) =>
    element.classList.toggle("dropping", event.dataTransfer.types.includes("Files")),
  );
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dropping");
    if (event.dataTransfer.files.length > 0) take(event.dataTransfer.files[0]);
  });
}

/** Starts to teach a memory a file, unless it is busy with one, and opens the page that shows the progress. */
export function learnFile(name, file, again = false) {
  const lesson = lessonOf(name);
  if (lesson.upload?.state !== "running") {
    lesson.upload = new Upload(memoryAPI(name), file, { ...lesson.dialect }, again);
    lesson.upload.addEventListener("change", () => lesson.onChange?.());
    lesson.onChange?.();
  }
  location.hash = `/${name}/learn`;
}

export function learnPage({ memory: { name, settings }, kind, refresh }) {
  const lesson = lessonOf(name);
  const status = h("div.outlet", { "aria-live": "polite" }, lesson.upload && report(name, lesson.upload));
  lesson.onChange = async () => {
    if (!status.isConnected) return;
    fill(status, report(name, lesson.upload));
    await refresh().catch(() => {}); // the upload reports a server that has gone
  };

  const picker = h("input", { type: "file", hidden: true });
  picker.addEventListener("change", () => {
    learnFile(name, picker.files[0]);
    picker.value = "";
  });
  const dialectMenu = (key, options) => {
    const menu = select(options, { onchange: () => (lesson.dialect[key] = menu.value) });
    menu.value = lesson.dialect[key];
    return menu;
  };
  const zone = h(
    "div.drop-zone",
    h("h2", "Drop a file here"),
    h("p", "CSV, JSON or NDJSON, one at a time and of any size"),
    button("Choose a file", () => picker.click(), "primary"),
    picker,
  );
  const menus = h(
    "div.fields",
    labelled("Separator", dialectMenu("delimiter", DELIMITERS)),
    labelled("Decimal mark", dialectMenu("decimal", DECIMAL_MARKS)),
  );
  const sample = kind.sample.replace("category", () => settings.target);
  return h(
    "div.split",
    h("div.stack", status, zone),
    h(
      "div.stack",
      card("Rows look like this", null, h("pre", sample), hint("New fields and values may appear at any time.")),
      card("CSV dialect", null, menus),
    ),
  );
}

function report(name, upload) {
  const { file, state, progress, learned, known, skipped, ignored } = upload;
  const actions = {
    running: button("Stop", () => upload.stop()),
    stopped: button("Carry on", () => learnFile(name, file)),
    done: [
      h("a.button", { href: `#/${name}/` }, "See what it knows"),
      learned === 0 && known > 0 && button("Learn it again", () => learnFile(name, file, true)),
    ],
  };
  return card(
    file.name,
    bytes(file.size),
    state === "running" && h("progress", { value: progress || null, "aria-label": "Progress" }),
    outcome(upload),
    known > 0 && hint(`${count(known, "row")} had been learned from this file before, and did not count twice.`),
    skipped > 0 && hint(`Skipped ${count(skipped, "row")} with nothing to learn.`),
    ignored.size > 0 && h("p.chips.hint", "Fields left out:", [...ignored].map(chip)),
    actions[state] && h("div.actions", actions[state]),
  );
}

function outcome({ state, learned, known, error }) {
  const rows = count(learned, "row");
  if (state === "running") return h("p", learned > 0 ? `Learning: ${rows} so far…` : "Learning…");
  if (state === "done") return notice("good", `Learned ${rows}.`);
  if (state === "stopped") return notice("warn", `Stopped after ${rows}.`);

  // The server counts lines within the part that it was sent, and speaks of query parameters.
  const detail = error.message
    .replace(/^line \d+: /, "")
    .replace(/(send |set )?\?(delimiter|decimal)=.*/, (_, verb) => `${verb ? "set " : ""}the CSV dialect`);
  const kept =
    learned + known > 0 ? `Learned ${count(learned + known, "row")} before this error.` : "No row was learned.";
  const next =
    error.code === "unreachable"
      ? "The last request may have been learned too. Drop the file again: no row will count twice."
      : "Put it right and drop the file again: no row will count twice.";
  return [notice("bad", error.line && h("b", `Line ${integer(error.line)}: `), detail), h("p", kept, " ", next)];
}
