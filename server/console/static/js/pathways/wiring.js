// What the links of a grid imply.

const FIRM = 0.2; // a weaker link may be a coincidence, and joins no groups

/**
 * Returns {places, groups}: each node's place, and for each node with a firm link the rank, largest first, of the group of
 * nodes that it is connected to.
 */
export function wiringOf({ ports, neurons, links }) {
  const neighbours = new Map();
  for (const { from, to } of links.filter((link) => link.strength >= FIRM)) {
    for (const [node, other] of [
      [from, to],
      [to, from],
    ]) {
      if (!neighbours.has(node)) neighbours.set(node, []);
      neighbours.get(node).push(other);
    }
  }
  const components = [];
  const seen = new Set();
  for (const start of neighbours.keys()) {
    if (seen.has(start)) continue;
    const component = new Set([start]);
    for (const node of component) {
      seen.add(node);
      neighbours.get(node).forEach((other) => component.add(other));
    }
    components.push([...component]);
  }
  components.sort((a, b) => b.length - a.length);
  return {
    places: new Map([...ports, ...neurons].map(({ node, at }) => [node, at])),
    groups: new Map(components.flatMap((component, rank) => component.map((node) => [node, rank]))),
  };
}

/** Returns the row that fires a channel: as its own field, as a value of a field, or as an item. */
export function cueFor(channel, fields) {
  for (const { name, type } of fields) {
    if (type === "intensity" || type === "number") {
      if (name === channel) return { [name]: 1 };
    } else if (type !== "items" && channel.startsWith(`${name}=`)) {
      const value = channel.slice(name.length + 1);
      return { [name]: type === "tags" || type === "bits" ? [value] : value };
    }
  }
  return { items: [channel] };
}
