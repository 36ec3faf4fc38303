// The pathways page: the grid, and its channels to fire.

import { h } from "../dom.js";
import { count, percent } from "../format.js";
import { button, card, emptyState, hint, hueClass, notice, outlet, searchable, shares } from "../widgets.js";
import { Grid } from "./grid.js";
import { cueFor, wiringOf } from "./wiring.js";

const PAGE_SIZE = 30;
const RESPONSES = 12;
const CROWDED = 0.9; // the occupancy above which weaker pathways are evicted

export async function pathwaysPage({ api, memory }) {
  const { pathways } = await api.get("pathways");
  const { side, ports, links, occupancy } = pathways;
  if (ports.length === 0)
    return emptyState("No channels yet", "A channel gets a port on the grid when it first fires.");
  const wiring = wiringOf(pathways);
  const portOf = new Map(ports.map((port) => [port.channel, port]));
  const answer = outlet(hint("Choose a channel, here or on the grid, to see which others respond."));
  const grid = new Grid(pathways, wiring, fire);

  function fire({ channel, node }) {
    answer.show(async (isCurrent) => {
      const [{ responses }] = (await api.recall([cueFor(channel, memory.fields)], { top: RESPONSES })).answers;
      if (isCurrent())
        grid.light([[node], ...responses.map((r) => [node, ...(r.via ?? []), portOf.get(r.channel)?.node])]);
      return [
        h("div.verdict", h("small", "Fired"), h("strong", dot(node), channel)),
        responses.length > 0
          ? shares(responses.map((r) => [r.channel, r.strength]))
          : hint("Nothing responds. No channel fires with this one often enough."),
      ];
    });
  }

  const dot = (node) => h("span.dot", { class: wiring.groups.has(node) ? hueClass(wiring.groups.get(node)) : "idle" });
  const group = ({ node }) => wiring.groups.get(node) ?? ports.length;
  const channels = searchable(
    ports.toSorted((a, b) => group(a) - group(b)),
    {
      label: "Search channels",
      size: PAGE_SIZE,
      textOf: (port) => port.channel,
      render: (page) =>
        h(
          "div.chips",
          page.map((port) => button([dot(port.node), port.channel], () => fire(port), "chip")),
        ),
    },
  );
  const gridCard = card(
    "Grown connections",
    `${side} × ${side} neurons, ${percent(occupancy)} in use`,
    occupancy > CROWDED &&
      notice(
        "warn",
        "The grid is nearly full, so weaker pathways are evicted. A memory with a larger side keeps more.",
      ),
    grid.element,
    hint(
      `${count(links.length, "link")}. Channels that are wired together share a colour, and a thicker line is a stronger link.`,
    ),
  );
  const channelsCard = card(count(ports.length, "channel"), null, channels.box, channels.element);
  return h("div.split", gridCard, h("div.stack", card("Fire a channel", null, answer.element), channelsCard));
}
