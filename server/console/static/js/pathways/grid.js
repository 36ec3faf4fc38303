// The picture of a pathways grid: ports around the edge, neurons within, and the links that have grown between them.

import { fill, h, onWidth, svg } from "../dom.js";
import { clip } from "../format.js";
import { labelRoom, textWidth } from "../labels.js";
import { hueClass } from "../widgets.js";

const LARGEST = 720; // pixels
const NARROW = 520; // below this there is no room for names
const NAME_LENGTH = 15;
const MOST_PORTS = 400; // the channel list reaches the rest
const STRENGTHS = 4; // steps of line width; links that look alike share one path, so a full grid stays quick
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Grid {
  #firing = svg("g.firing");
  #cursor = svg("circle.cursor", { r: 10 });
  #status = h("span.unseen", { "aria-live": "polite" });
  #routes = [];
  #aimed = 0;
  #pixel;

  /** onFire gets the port that is clicked, or chosen by keyboard. */
  constructor(grid, wiring, onFire) {
    Object.assign(this, { grid, wiring, onFire });
    const middle = (grid.side + 1) / 2;
    const angle = ({ at }) => Math.atan2(at.y - middle, at.x - middle);
    const linkedFirst = grid.ports.toSorted((a, b) => wiring.groups.has(b.node) - wiring.groups.has(a.node));
    this.ports = linkedFirst.slice(0, MOST_PORTS).sort((a, b) => angle(a) - angle(b));
    this.element = h("div.grid", {
      tabindex: 0,
      role: "application",
      "aria-label": "The grid. The arrow keys go round the channels, and Enter fires one.",
      onkeydown: (event) => this.#press(event),
    });
    onWidth(this.element, (width) => this.#draw(Math.min(width, LARGEST)));
  }

  /** Lights up routes, each a list of nodes from the port that fired. */
  light(routes) {
    this.#routes = routes;
    this.element.classList.toggle("lit", routes.length > 0);
    if (!this.#pixel) return;
    const reached = new Set(routes.flat());
    for (const port of this.element.querySelectorAll(".port"))
      port.classList.toggle("reached", reached.has(Number(port.dataset.node)));
    // The memory may have grown since the grid was fetched.
    const known = routes.map((route) => route.filter((node) => this.wiring.places.has(node)));
    const d = known.flatMap((route) => route.slice(1).map((to, i) => this.#arc(route[i], to))).join("");
    const dots = this.#dots([...new Set(known.flat())]);
    this.#firing.setAttribute("class", `firing ${this.#hue(routes[0]?.[0])}`);
    fill(this.#firing, svg("path.glow", { d }), svg("path.pulse", { d }), svg("path.cells", { d: dots }));
  }

  #press(event) {
    if (Object.hasOwn(ARROWS, event.key))
      this.#aim((this.#aimed + ARROWS[event.key] + this.ports.length) % this.ports.length);
    else if (event.key === "Enter" || event.key === " ") this.onFire(this.ports[this.#aimed]);
    else return;
    event.preventDefault();
  }

  #aim(index) {
    this.#aimed = index;
    const { node, channel } = this.ports[index];
    this.#cursor.setAttribute("transform", `translate(${this.#pixel(node)})`);
    fill(this.#status, channel);
  }

  #hue(node) {
    return this.wiring.groups.has(node) ? hueClass(this.wiring.groups.get(node)) : "idle";
  }

  /** A link bows to its left, so that those of opposite directions lie apart. */
  #arc(from, to) {
    const [[x1, y1], [x2, y2]] = [this.#pixel(from), this.#pixel(to)];
    return `M${x1} ${y1}Q${(x1 + x2) / 2 + (y2 - y1) / 8} ${(y1 + y2) / 2 - (x2 - x1) / 8} ${x2} ${y2}`;
  }

  #dots(nodes) {
    return nodes.map((node) => `M${this.#pixel(node)}h0`).join("");
  }

  #draw(size) {
    const { side, neurons, links } = this.grid;
    const named = size >= NARROW;
    const longest = Math.max(...this.ports.map(({ channel }) => textWidth(clip(channel, NAME_LENGTH))));
    const margin = named ? longest + 16 : 14;
    const unit = (size - 2 * margin) / (side + 1);
    this.#pixel = (node) => {
      const { x, y } = this.wiring.places.get(node);
      return [Math.round(margin + x * unit), Math.round(margin + y * unit)];
    };
    const linkLooks = Map.groupBy(
      links,
      ({ from, strength }) =>
        `${this.#hue(from)} strength-${Math.min(Math.floor(strength * STRENGTHS), STRENGTHS - 1)}`,
    );
    const neuronLooks = Map.groupBy(
      neurons.map(({ node }) => node),
      (node) => this.#hue(node),
    );
    const claim = labelRoom();
    const picture = svg(
      "svg",
      { width: size, height: size, class: unit < 14 && "dense", "aria-hidden": "true" },
      svg("rect.plate", { x: margin, y: margin, width: size - 2 * margin, height: size - 2 * margin, rx: 6 }),
      svg(
        "g.wires",
        [...linkLooks].map(([look, alike]) =>
          svg("path.wire", { class: look, d: alike.map(({ from, to }) => this.#arc(from, to)).join("") }),
        ),
        [...neuronLooks].map(([look, nodes]) => svg("path.cells", { class: look, d: this.#dots(nodes) })),
      ),
      this.#firing,
      this.ports.map((port, index) => this.#port(port, index, named && claim)),
      this.#cursor,
    );
    fill(this.element, picture, this.#status);
    this.#aim(this.#aimed);
    this.light(this.#routes);
  }

  #port(port, index, claim) {
    const [x, y] = this.#pixel(port.node);
    const far = this.grid.side + 1;
    const gaps = [port.at.x, far - port.at.x, port.at.y, far - port.at.y];
    const edge = ["left", "right", "top", "bottom"][gaps.indexOf(Math.min(...gaps))];
    const upright = edge === "top" || edge === "bottom";
    const backwards = edge === "left" || edge === "bottom";
    const name = svg(
      "text",
      { class: backwards && "end", x: backwards ? -11 : 11, y: 4, transform: upright && "rotate(-90)" },
      clip(port.channel, NAME_LENGTH),
    );
    const onclick = () => {
      this.#aim(index);
      this.onFire(port);
    };
    return svg(
      "g.port",
      { class: this.#hue(port.node), transform: `translate(${x} ${y})`, "data-node": port.node, onclick },
      svg("title", port.channel),
      svg("circle", { r: 5 }),
      claim && claim({ x, y, width: 12, height: 12 }) && name,
    );
  }
}
