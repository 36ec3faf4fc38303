// Builds elements. A string always becomes a text node, so nothing from a row is ever read as markup.

/** Makes an HTML element from "tag.class.class", optional attributes and children. */
export const h = (selector, ...content) => build("http://www.w3.org/1999/xhtml", selector, content);

/** Makes an SVG element in the same way. */
export const svg = (selector, ...content) => build("http://www.w3.org/2000/svg", selector, content);

/** Replaces an element's children. Lists are flattened, and null, undefined and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function build(namespace, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length > 0) element.classList.add(...classes);
  return fill(element, content);
}

/** Calls draw with an element's width once it is laid out, and whenever that changes. */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(([{ contentRect }]) => {
    const width = Math.floor(contentRect.width);
    // Drawing changes the element's height, which an observer may not do within its own call.
    if (width > 0 && width !== drawn) requestAnimationFrame(() => draw(width));
    drawn = width;
  }).observe(element);
}
