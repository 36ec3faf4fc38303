// Keeps the labels of a figure from covering each other.

const CHARACTER_WIDTH = 7; // pixels; a generous mean for the figures' type

export const textWidth = (text) => text.length * CHARACTER_WIDTH;

/** Returns a function that claims a box {x, y, width, height}, and says whether it was still free. */
export function labelRoom() {
  const taken = [];
  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  return (box) => !taken.some((other) => overlap(box, other)) && taken.push(box) > 0;
}
