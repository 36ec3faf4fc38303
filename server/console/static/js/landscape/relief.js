// The energy surface on a grid of cells: the logarithm of the dents' mass, smoothed over the plane in view.

/** Each dent is a sum of bells. The narrow one shapes its well, and the wide ones the slopes that lead there. */
const BELLS = [
  { width: 0.016, weight: 0.6 }, // of the longer side
  { width: 0.034, weight: 0.32 },
  { width: 0.08, weight: 0.08 },
];
const REACH = 4; // widths, beyond which a bell is nothing
const PLAIN = 1 / 800; // of the greatest density: where the surface levels off

/**
 * Returns {columns, rows, depth, tint}. depth runs from 0 on the plain to 1 in the deepest well, row by row from the
 * bottom. tint holds the red, green and blue of each cell: the colours of the dents, by their pull there.
 * With sigma, a dent is the one bell of that width which the memory itself uses.
 */
export function relief(view, colours, columns, rows, sigma) {
  const masses = [0, 1, 2, 3].map(() => new Float32Array(columns * rows));
  view.dentPlaces.forEach(([x, y = 0], i) => {
    if (x < 0 || x > 1 || y < 0 || y > 1) return;
    [1, ...colours[i]].forEach((value, layer) =>
      deposit(masses[layer], columns, x * (columns - 1), y * (rows - 1), value * view.space.weights[i]),
    );
  });
  const inCells = (axis, cells) => (axis ? (sigma / Math.SQRT2 / (axis.high - axis.low)) * cells : 1);
  const longer = Math.max(columns, rows);
  const bells =
    sigma && view.axes[0].hasUnits
      ? [{ across: inCells(view.axes[0], columns), up: inCells(view.axes[1], rows), weight: 1 }]
      : BELLS.map(({ width, weight }) => ({ across: width * longer, up: width * longer, weight }));

  const [density, ...channels] = masses.map((mass) => smooth(mass, columns, rows, bells));
  const plain = density.reduce((a, b) => Math.max(a, b)) * PLAIN || 1;
  return {
    columns,
    rows,
    depth: density.map((d) => Math.log1p(d / plain) / Math.log1p(1 / PLAIN)),
    tint: channels.map((channel) => channel.map((sum, i) => sum / (density[i] || 1))),
  };
}

/** Shares an amount among the four cells around a place. */
function deposit(grid, columns, x, y, amount) {
  const cell = Math.floor(y) * columns + Math.floor(x);
  const [right, up] = [x % 1, y % 1];
  grid[cell] += amount * (1 - right) * (1 - up);
  if (right > 0) grid[cell + 1] += amount * right * (1 - up);
  if (up > 0) grid[cell + columns] += amount * (1 - right) * up;
  if (right > 0 && up > 0) grid[cell + columns + 1] += amount * right * up;
}

function smooth(grid, columns, rows, bells) {
  const sum = new Float32Array(grid.length);
  for (const { across, up, weight } of bells) {
    const alongRows = new Float32Array(grid.length);
    spread(grid, alongRows, { stride: 1, length: columns, width: across, weight });
    spread(alongRows, sum, { stride: columns, length: rows, width: rows > 1 ? up : 1, weight: 1 });
  }
  return sum;
}

/** Adds each cell of source to target as a bell along one direction. */
function spread(source, target, { stride, length, width, weight }) {
  const span = Math.max(width, 1); // a bell narrower than a cell would vanish between cells
  const reach = Math.min(Math.ceil(REACH * span), length);
  const bell = Float32Array.from(
    { length: 2 * reach + 1 },
    (_, i) => (weight * Math.exp(-0.5 * ((i - reach) / span) ** 2)) / span,
  );
  for (let cell = 0; cell < source.length; cell++) {
    const amount = source[cell];
    if (amount === 0) continue;
    const at = Math.floor(cell / stride) % length;
    const last = Math.min(reach, length - 1 - at);
    for (let d = Math.max(-reach, -at); d <= last; d++) target[cell + d * stride] += amount * bell[d + reach];
  }
}
