// A landscape's points as vectors, and the planes from which it can be seen.

const ITERATIONS = 12; // enough for a picture: components that converge slowly are about equally good
const SHARED_SCALE_WIDTH = 16; // the elements of a longer list are alike, as in an embedding
const DIGITS = 4; // of a column's range, that a picked cue keeps
const MOST_DECIMALS = 15; // a finer or constant column is not rounded
const OUTLYING = 6; // deviations beyond which a value pulls no harder on a component

/** Numbers the coordinates of a landscape: one column for each number, and for each element of a list. */
export class Space {
  constructor(dents, fieldOrder) {
    const sample = dents[0].center;
    this.columns = [];
    this.fields = fieldOrder
      .filter((name) => Object.hasOwn(sample, name))
      .map((name) => {
        const isList = Array.isArray(sample[name]);
        const field = { name, isList, first: this.columns.length, length: isList ? sample[name].length : 1 };
        for (let i = 0; i < field.length; i++) this.columns.push({ field, title: isList ? `${name}[${i}]` : name });
        return field;
      });
    this.vectors = dents.map((dent) => this.vector(dent.center));
    const mass = dents.reduce((sum, dent) => sum + dent.mass, 0);
    this.weights = dents.map((dent) => dent.mass / mass);
  }

  /** Says whether a point has a number for every column. */
  holds(point) {
    const numbers = (name) => [point[name]].flat().filter((x) => Number.isFinite(Number(x)));
    return this.fields.every(({ name, length }) => numbers(name).length === length);
  }

  vector(point) {
    const vector = new Float64Array(this.columns.length);
    for (const { name, first } of this.fields)
      vector.set(Array.isArray(point[name]) ? point[name] : [point[name]], first);
    return vector;
  }

  /** Spells a vector as a cue, with no more decimals than tell the dents apart. */
  point(vector) {
    this.decimals ??= this.columns.map((_, j) => {
      const values = this.vectors.map((other) => other[j]);
      return DIGITS - Math.ceil(Math.log10(Math.max(...values) - Math.min(...values)));
    });
    const rounded = Array.from(vector, (x, j) =>
      this.decimals[j] > MOST_DECIMALS ? x : Number(x.toFixed(Math.max(this.decimals[j], 0))),
    );
    return Object.fromEntries(
      this.fields.map((f) => [f.name, f.isList ? rounded.slice(f.first, f.first + f.length) : rounded[f.first]]),
    );
  }
}

/**
 * A view is a list of one or two axes. An axis has a title, reads its value from a vector, and can move a vector along
 * itself. One that is a single number of the rows also names that field.
 */
export function columnAxis(space, column) {
  const { title, field } = space.columns[column];
  return {
    title,
    hasUnits: true,
    field: field.isList ? null : field.name,
    read: (vector) => vector[column],
    move: (vector, distance) => (vector[column] += distance),
  };
}

/** Returns the two directions in which the dents spread most, with each field scaled by its own deviation. */
export function principalAxes(space) {
  const { origin, scale } = standardise(space);
  const rows = space.vectors.map((vector) => {
    const row = new Float64Array(vector.length);
    for (let j = 0; j < row.length; j++)
      row[j] = Math.max(-OUTLYING, Math.min(OUTLYING, (vector[j] - origin[j]) / scale[j]));
    return row;
  });
  const first = component(rows, space.weights, null);
  return [first, component(rows, space.weights, first)].map((direction, i) => {
    const gradient = direction.map((d, j) => d / scale[j]);
    const offset = dot(gradient, origin);
    const step = direction.map((d, j) => d * scale[j]);
    return {
      title: `component ${i + 1}${leadingFields(space, direction)}`,
      read: (vector) => dot(gradient, vector) - offset,
      move: (vector, distance) => addTo(vector, step, distance),
    };
  });
}

function standardise({ columns, fields, vectors, weights }) {
  const origin = new Float64Array(columns.length);
  const scale = new Float64Array(columns.length);
  vectors.forEach((vector, i) => addTo(origin, vector, weights[i]));
  vectors.forEach((vector, i) => {
    for (let j = 0; j < scale.length; j++) scale[j] += weights[i] * Math.abs(vector[j] - origin[j]);
  });
  for (const { first, length } of fields.filter((field) => field.length > SHARED_SCALE_WIDTH)) {
    const scales = scale.subarray(first, first + length);
    scales.fill(scales.reduce((sum, s) => sum + s) / length);
  }
  // In a constant field, what remains is the rounding of its mean.
  return { origin, scale: scale.map((s, j) => (s > Math.abs(origin[j]) * 1e-9 ? s : 1)) };
}

/** Finds by power iteration the leading direction that is square to an earlier one. */
function component(rows, weights, earlier) {
  let direction = rows[0].map((_, j) => Math.sin((j + 1) * (earlier ? 2 : 1)));
  for (let i = 0; i < ITERATIONS; i++) {
    const next = new Float64Array(direction.length);
    rows.forEach((row, k) => addTo(next, row, weights[k] * dot(row, direction)));
    if (earlier) addTo(next, earlier, -dot(next, earlier));
    const length = Math.sqrt(dot(next, next));
    if (length < 1e-9) break; // the dents have no spread left
    direction = next.map((x) => x / length);
  }
  if (earlier) addTo(direction, earlier, -dot(direction, earlier));
  const sign = Math.sign(direction.reduce((sum, x) => sum + x)) || 1;
  const length = Math.sqrt(dot(direction, direction)) || 1;
  return direction.map((x) => (sign * x) / length);
}

/** Names the two fields that weigh most in a direction. */
function leadingFields({ fields }, direction) {
  if (fields.length < 3) return "";
  const weight = ({ first, length }) => direction.subarray(first, first + length).reduce((sum, x) => sum + x * x, 0);
  const [a, b] = fields.toSorted((f, g) => weight(g) - weight(f));
  return `, led by ${a.name} and ${b.name}`;
}

function dot(a, b) {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += a[j] * b[j];
  return sum;
}

function addTo(target, vector, factor) {
  for (let j = 0; j < target.length; j++) target[j] += factor * vector[j];
}
