// The picture of a landscape: a painted surface, under a drawing of its axes, its attractors and the latest descent.

import { fill, h, onWidth, svg } from "../dom.js";
import { clip, number, ticks } from "../format.js";
import { labelRoom, textWidth } from "../labels.js";
import { HUES, hueClass } from "../widgets.js";
import { curveLevel, paintCurve, paintDents, paintMap, palette } from "./paint.js";
import { relief } from "./relief.js";

const MAP_CELLS = 170; // along the width
const CURVE_CELLS = 600;
const CURVE_STEPS = 24; // between two points of a path, so that it keeps to the curve
const MOST_MARKERS = 200;
const MOST_LABELS = 16;
const LABEL_HEIGHT = 22;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

const darkTheme = matchMedia("(prefers-color-scheme: dark)");
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const within = (value, low, high) => Math.max(low, Math.min(high, value));

export const titleOf = (attractor) => attractor.name || `#${attractor.id}`;

export class LandscapeMap {
  #canvas = h("canvas");
  #axes = svg("g");
  #markers = svg("g");
  #descent = svg("g.descent");
  #cursor = svg("path.cursor");
  #aim = [0.5, 0.5];
  #path = [];
  #view;
  #size;
  #surface;

  /** onPick gets the cue at a place that is clicked, or chosen by keyboard. */
  constructor({ dents, attractors, sigma, onPick }) {
    Object.assign(this, { dents, attractors, sigma, onPick });
    this.element = h(
      "div.map",
      {
        tabindex: 0,
        role: "application",
        "aria-label": "Map of the landscape. The arrow keys move a cue, and Enter lets it descend.",
        onclick: (event) => this.#click(event),
        onkeydown: (event) => this.#press(event),
      },
      this.#canvas,
      svg("svg", { "aria-hidden": "true" }, this.#axes, this.#markers, this.#descent, this.#cursor),
    );
    onWidth(this.element, () => this.#draw());
    darkTheme.onchange = () => this.#draw();
  }

  look(view) {
    this.#view = view;
    this.element.classList.toggle("curve", view.axes.length === 1);
    this.#draw();
  }

  /** Shows a ball that rolls along the points. */
  descend(path) {
    this.#path = path;
    if (this.#size) this.#drawDescent(!stillness.matches);
  }

  #click(event) {
    const box = this.element.getBoundingClientRect();
    this.#moveAim([(event.clientX - box.left) / box.width, 1 - (event.clientY - box.top) / box.height]);
    this.onPick(this.#view.cueAt(this.#aim));
  }

  #press(event) {
    const arrow = ARROWS[event.key];
    if (arrow) this.#moveAim(this.#aim.map((share, i) => share + arrow[i] * (event.shiftKey ? 0.1 : 0.02)));
    else if (event.key === "Enter" || event.key === " ") this.onPick(this.#view.cueAt(this.#aim));
    else return;
    event.preventDefault();
  }

  #moveAim(place) {
    this.#aim = place.map((share) => within(share, 0, 1));
    const [x, y] = this.#pixel(this.#aim);
    this.#cursor.setAttribute("d", `M${x - 12} ${y}h8m8 0h8M${x} ${y - 12}v8m0 8v8`);
  }

  /** A place beyond the picture is shown at its edge. */
  #pixel([across, up]) {
    const down = this.#view.axes.length === 1 ? curveLevel(this.#surface, across) : 1 - up;
    return [within(across, 0.01, 0.99) * this.#size.width, within(down, 0.01, 0.99) * this.#size.height];
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0) return;
    const colours = palette();
    const ranks = new Map(this.attractors.map(({ id }, rank) => [id, rank]));
    const dentColours = this.dents.map((dent) => colours.hues[(ranks.get(dent.attractor) ?? 0) % HUES]);
    const isCurve = this.#view.axes.length === 1;
    const [columns, rows] = isCurve ? [CURVE_CELLS, 1] : [MAP_CELLS, Math.round((MAP_CELLS * height) / width)];
    this.#size = { width, height };
    this.#surface = relief(this.#view, dentColours, columns, rows, this.sigma);

    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = this.#canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    (isCurve ? paintCurve : paintMap)(context, this.#size, this.#surface, colours);
    if (!isCurve)
      paintDents(
        context,
        this.#view.dentPlaces.map((place) => this.#pixel(place)),
        colours,
      );

    fill(this.#axes, axisMarks(this.#view.axes, this.#size));
    this.drawAttractors();
    this.#drawDescent(false);
    this.#moveAim(this.#aim);
  }

  drawAttractors() {
    const claim = labelRoom();
    const marker = (attractor, rank) => {
      const [x, y] = this.#pixel(this.#view.place(attractor.center));
      const text = clip(titleOf(attractor), 24);
      const width = textWidth(text) + 16;
      const boxAt = (top) => ({
        x: within(x - width / 2, 2, this.#size.width - width - 2),
        y: top,
        width,
        height: LABEL_HEIGHT,
      });
      const box = (rank < MOST_LABELS || attractor.name) && [y + 14, y - 14 - LABEL_HEIGHT].map(boxAt).find(claim);
      return svg(
        "g.attractor",
        { class: hueClass(rank) },
        svg("circle", { cx: x, cy: y, r: rank < MOST_LABELS ? 5 : 3 }),
        box && [
          svg("rect", { ...box, rx: LABEL_HEIGHT / 2 }),
          svg("text.middle", { x: box.x + width / 2, y: box.y + 15 }, text),
        ],
      );
    };
    fill(this.#markers, this.attractors.slice(0, MOST_MARKERS).map(marker).reverse());
  }

  #drawDescent(moving) {
    let places = this.#path.map((point) => this.#view.place(point));
    if (places.length === 0) return void fill(this.#descent);
    if (this.#view.axes.length === 1) places = places.flatMap(([to], i) => stepsBetween(places[i - 1]?.[0] ?? to, to));
    const pixels = places.map((place) => this.#pixel(place));
    const d = `M${pixels.join("L")}`;
    const motion = moving && svg("animateMotion", { path: d, dur: "1.1s", begin: "indefinite", fill: "freeze" });
    fill(
      this.#descent,
      svg("path.halo", { d }),
      svg("path.trail", { d }),
      svg("circle.start", { cx: pixels[0][0], cy: pixels[0][1], r: 5 }),
      svg("circle.ball", { r: 7, transform: !moving && `translate(${pixels.at(-1)})` }, motion),
    );
    if (motion) motion.beginElement();
  }
}

const stepsBetween = (from, to) =>
  Array.from({ length: CURVE_STEPS }, (_, i) => [from + ((to - from) * (i + 1)) / CURVE_STEPS]);

function axisMarks([across, up], { width, height }) {
  const marks = ({ hasUnits, low, high }, length, mark) =>
    hasUnits &&
    ticks(low, high, length / 110)
      .map((value) => [
        ((value - low) / (high - low)) * length,
        Math.abs(value) < 1e9 ? String(+value.toPrecision(10)) : number(value),
      ])
      .filter(([at]) => at > 44 && at < length - 44)
      .map(([at, text]) => mark(at, text));
  const title = (text) => clip(text, Math.floor(width / 8));
  return [
    marks(across, width, (x, text) => [
      svg("path.mark", { d: `M${x} ${height}v-5` }),
      svg("text.tick.middle", { x, y: height - 9 }, text),
    ]),
    svg("text.axis.end", { x: width - 12, y: height - (across.hasUnits ? 28 : 12) }, `${title(across.title)} →`),
    up &&
      marks(up, height, (y, text) => [
        svg("path.mark", { d: `M0 ${height - y}h5` }),
        svg("text.tick", { x: 9, y: height - y + 4 }, text),
      ]),
    svg("text.axis", { x: 12, y: 22 }, `↑ ${title(up?.title ?? "energy")}`),
  ];
}
