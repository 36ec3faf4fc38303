// The history of a memory's sleeps, and a button for one more.

import { fill, h, onWidth, svg } from "./dom.js";
import { bytes, capitalised, compact, count, duration, integer, moment, ticks, words } from "./format.js";
import { button, card, emptyState, hint, notice, outlet, pager, select, table, time } from "./widgets.js";

const PAGE_SIZE = 10;
const CHART = { height: 260, left: 64, top: 22, bottom: 30, widestBar: 36, labelWidth: 90 };

export async function sleepPage({ api, kind, refresh }) {
  const history = h("div.stack", historyOf(await api.all("sleeps"), kind));
  const result = outlet();

  async function sleep() {
    if (result.element.ariaBusy === "true") return;
    fill(result.element, h("p.loading", "Sleeping…"));
    await result.show(async () => {
      const { before, after, seconds } = await api.sleep();
      fill(history, historyOf(await api.all("sleeps"), kind));
      await refresh();
      const sizes = `from ${integer(before.elements)} to ${count(after.elements, kind.element)}`;
      return notice("good", `Slept for ${duration(seconds)}, and went ${sizes}.`);
    });
  }

  const about = hint(
    "Sleep prunes and merges what the memory holds, and gives disk space back. Answers carry on meanwhile.",
  );
  return h("div.stack", h("div.toolbar", about, button("Sleep now", sleep, "primary")), result.element, history);
}

function historyOf(sleeps, kind) {
  if (sleeps.length === 0)
    return emptyState("No sleep yet", "Each sleep will show here, with the sizes before and after it.");
  const change = (measure, format) => (s) =>
    s.error ? "" : `${format(s.before[measure])} → ${format(s.after[measure])}`;
  const columns = [
    { title: "When", cell: (s) => [time(s.started_at), h("small", s.scheduled ? " on schedule" : " on request")] },
    { title: "Rows", numeric: true, cell: (s) => integer(s.rows) },
    { title: capitalised(`${kind.element}s`), numeric: true, cell: change("elements", integer) },
    { title: "Size", numeric: true, cell: change("bytes", bytes) },
    { title: "Took", numeric: true, cell: (s) => duration(s.seconds) },
    { title: "Changes", cell: (s) => (s.error ? h("span.health.bad", s.error) : changesOf(s)) },
  ];
  const load = async (offset) => ({ entries: sleeps.slice(offset, offset + PAGE_SIZE), total: sleeps.length });
  const done = sleeps.filter((s) => !s.error).reverse();
  return [
    done.length > 0 && chartCard(done, kind),
    card("History", null, pager(PAGE_SIZE, load, (page) => table(columns, page)).element),
  ];
}

function changesOf({ changes }) {
  const made = Object.entries(changes).filter(([, n]) => n > 0);
  return made.map(([name, n]) => `${integer(n)} ${words(name)}`).join(", ") || "none";
}

function chartCard(sleeps, kind) {
  const figure = h("div.chart");
  const draw = () => fill(figure, chart(sleeps, measure.value, figure.clientWidth));
  const measures = [
    ["elements", `${kind.element}s`],
    ["bytes", "bytes"],
  ];
  const measure = select(measures, { "aria-label": "Measure", onchange: draw });
  onWidth(figure, draw);
  return card(
    "Size before and after each sleep",
    [h("span.key.before", "before"), h("span.key.after", "after"), measure],
    figure,
  );
}

function chart(sleeps, measure, width) {
  const { height, left, top, bottom, widestBar, labelWidth } = CHART;
  const largest = Math.max(4, ...sleeps.flatMap((s) => [s.before[measure], s.after[measure]]));
  const y = (size) => height - bottom - (size / largest) * (height - bottom - top);
  const slot = (width - left) / sleeps.length;
  const bar = Math.min(slot * 0.38, widestBar);
  const labelEvery = Math.ceil(labelWidth / slot);

  const gridLine = (size) => [
    svg("line.grid", { x1: left, x2: width, y1: y(size), y2: y(size) }),
    svg("text.tick.end", { x: left - 10, y: y(size) + 4 }, measure === "bytes" ? `${compact(size)} B` : integer(size)),
  ];
  const pair = (sleep, i) => {
    const middle = left + (i + 0.5) * slot;
    const column = (side, x) => {
      const size = sleep[side][measure];
      const title = svg("title", `${moment(sleep.started_at)}, ${side}: ${integer(size)}`);
      return [
        svg(
          `rect.${side}`,
          { x, y: y(size), width: bar * 0.94, height: y(0) - y(size), rx: Math.min(3, bar / 4) },
          title,
        ),
        bar === widestBar && svg("text.tick.middle", { x: x + bar / 2, y: y(size) - 6 }, compact(size)),
      ];
    };
    const hasRoom = i % labelEvery === Math.floor(labelEvery / 2);
    const label = hasRoom && svg("text.tick.middle", { x: middle, y: height - 8 }, `${compact(sleep.rows)} rows`);
    return [column("before", middle - bar), column("after", middle), label];
  };
  const description = `Sizes around ${count(sleeps.length, "sleep")}, oldest first. The history lists them.`;
  return svg(
    "svg",
    { width, height, role: "img", "aria-label": description },
    ticks(0, largest, 4).map(gridLine),
    sleeps.map(pair),
  );
}
