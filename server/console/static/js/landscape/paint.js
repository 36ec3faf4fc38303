// Paints a relief on a canvas: from above as a shaded map with contours, or from the side as a curve.

import { HUES } from "../widgets.js";

const CONTOURS = 13;
const SHADING = 5; // how strongly a slope catches the light
const CURVE = { plain: 0.14, deepest: 0.8 }; // shares of the height, from the top

/** Reads the colours of the current theme, each as red, green and blue. */
export function palette() {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) =>
    style
      .getPropertyValue(name)
      .match(/\w\w/g)
      .map((hex) => parseInt(hex, 16));
  return {
    ground: colour("--ground"),
    ink: colour("--ink"),
    hues: Array.from({ length: HUES }, (_, i) => colour(`--hue-${i}`)),
  };
}

const css = (colour, opacity) => `rgb(${colour.join(" ")} / ${opacity})`;

export function paintMap(context, { width, height }, surface, { ground, ink }) {
  const { columns, rows, depth, tint } = surface;
  const image = new ImageData(columns, rows);
  for (let cell = 0; cell < depth.length; cell++) {
    const [x, y] = [cell % columns, Math.floor(cell / columns)];
    const rightwards = depth[x + 1 < columns ? cell + 1 : cell] - depth[x > 0 ? cell - 1 : cell];
    const upwards = depth[y + 1 < rows ? cell + columns : cell] - depth[y > 0 ? cell - columns : cell];
    const shadow = Math.tanh(SHADING * (upwards - rightwards)); // of a light at the upper left
    const light = 1 - shadow * (shadow > 0 ? 0.16 : 0.06);
    const strength = 0.86 * depth[cell] ** 1.25;
    const pixel = 4 * ((rows - 1 - y) * columns + x);
    for (let c = 0; c < 3; c++) image.data[pixel + c] = (ground[c] + (tint[c][cell] - ground[c]) * strength) * light;
    image.data[pixel + 3] = 255;
  }
  const cells = new OffscreenCanvas(columns, rows);
  cells.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(cells, 0.5, 0.5, columns - 1, rows - 1, 0, 0, width, height);

  context.beginPath();
  for (let i = 0; i < CONTOURS; i++) {
    traceContour(context, surface, (i + 0.6) / CONTOURS, (x, y) => [
      (x / (columns - 1)) * width,
      (1 - y / (rows - 1)) * height,
    ]);
  }
  context.strokeStyle = css(ink, 0.2);
  context.lineWidth = 0.8;
  context.stroke();
}

/** Marching squares: joins the places where a level crosses the sides of each cell. */
function traceContour(context, { columns, rows, depth }, level, toPixel) {
  for (let y = 0; y < rows - 1; y++) {
    for (let x = 0; x < columns - 1; x++) {
      const cell = y * columns + x;
      const a = depth[cell] - level;
      const b = depth[cell + 1] - level;
      const c = depth[cell + columns + 1] - level;
      const d = depth[cell + columns] - level;
      if (a < 0 === b < 0 && b < 0 === c < 0 && c < 0 === d < 0) continue;
      const crossings = [
        a < 0 !== b < 0 && toPixel(x + a / (a - b), y),
        b < 0 !== c < 0 && toPixel(x + 1, y + b / (b - c)),
        d < 0 !== c < 0 && toPixel(x + d / (d - c), y + 1),
        a < 0 !== d < 0 && toPixel(x, y + a / (a - d)),
      ];
      crossings
        .filter(Boolean)
        .forEach((pixel, i) => (i % 2 === 0 ? context.moveTo(...pixel) : context.lineTo(...pixel)));
    }
  }
}

/** Returns how far down the picture the curve is, at a share of the way across. */
export function curveLevel({ columns, depth }, share) {
  const cell = Math.round(Math.max(0, Math.min(1, share)) * (columns - 1));
  return CURVE.plain + depth[cell] * (CURVE.deepest - CURVE.plain);
}

export function paintCurve(context, { width, height }, surface, { ground, ink }) {
  const { columns, depth, tint } = surface;
  const line = new Path2D();
  const shades = context.createLinearGradient(0, 0, width, 0);
  for (let cell = 0; cell < columns; cell++) {
    const share = cell / (columns - 1);
    line.lineTo(share * width, curveLevel(surface, share) * height);
    shades.addColorStop(
      share,
      css(
        tint.map((channel) => channel[cell]),
        0.6 * Math.sqrt(depth[cell]),
      ),
    );
  }
  const well = new Path2D(line);
  well.lineTo(width, CURVE.plain * height);
  well.lineTo(0, CURVE.plain * height);

  context.fillStyle = css(ground, 1);
  context.fillRect(0, 0, width, height);
  context.fillStyle = shades;
  context.fill(well);
  context.strokeStyle = css(ink, 0.75);
  context.lineWidth = 1.5;
  context.stroke(line);
}

/** Paints each dent as a speck. */
export function paintDents(context, pixels, { ink }) {
  context.fillStyle = css(ink, pixels.length > 100 ? 0.22 : 0.5);
  for (const [x, y] of pixels) context.fillRect(x - 0.75, y - 0.75, 1.5, 1.5);
}
