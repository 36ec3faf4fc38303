// Places a landscape's points in the unit square, and turns a place there back into a cue.

const STRAY_MASS = 0.002; // at either end of an axis, so that one glitch cannot squeeze the map
const MARGIN = 0.14; // of the range, for the slopes around the outermost dents

export class View {
  constructor(space, axes, sigma) {
    this.space = space;
    this.axes = axes.map((axis) => ({
      ...axis,
      ...extent(space.vectors.map(axis.read), space.weights, axis.hasUnits && sigma),
    }));
    this.dentPlaces = space.vectors.map((vector) => this.#place(vector));
  }

  #place(vector) {
    return this.axes.map(({ read, low, high }) => (read(vector) - low) / (high - low));
  }

  /** Returns a point's share of the way along each axis. */
  place(point) {
    return this.#place(this.space.vector(point));
  }

  /**
   * Returns the cue at a place. Where the axes are fields it holds only those, and the memory fills in the rest.
   * Otherwise it is the dent that looks nearest, moved to the place.
   */
  cueAt(place) {
    const distances = this.dentPlaces.map((other) => Math.hypot(...other.map((share, i) => share - place[i])));
    const vector = this.space.vectors[distances.indexOf(Math.min(...distances))].slice();
    this.axes.forEach(({ read, move, low, high }, i) => move(vector, low + place[i] * (high - low) - read(vector)));
    const point = this.space.point(vector);
    return this.axes.every((axis) => axis.field)
      ? Object.fromEntries(this.axes.map(({ field }) => [field, point[field]]))
      : point;
  }
}

function extent(values, weights, sigma) {
  const order = values.map((_, i) => i).sort((a, b) => values[a] - values[b]);
  const beyondStrays = (indices) => {
    let mass = 0;
    return values[indices.find((i) => (mass += weights[i]) > STRAY_MASS)];
  };
  const low = beyondStrays(order);
  const high = beyondStrays(order.reverse());
  const margin = Math.max((high - low) * MARGIN, 2 * (sigma || 0), Math.abs(low) * 1e-6);
  return low === high && !sigma
    ? { low: low - (Math.abs(low) || 1), high: high + (Math.abs(low) || 1) }
    : { low: low - margin, high: high + margin };
}
