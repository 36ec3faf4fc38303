// What the console knows of each kind of memory.

import { conceptsPage } from "./concepts/page.js";
import { h } from "./dom.js";
import { landscapePage } from "./landscape/page.js";
import { pathwaysPage } from "./pathways/page.js";
import { rulesPage } from "./rules/page.js";

const halfLife = { name: "half_life", label: "Half-life", type: "number", help: "Rows after which a row counts half." };

export const kinds = {
  landscape: {
    title: "Landscape",
    element: "dent",
    purpose: "Finds categories in numbers, says how new a row is and fills in missing fields.",
    sample: "temperature,vibration\n41.2,0.8\n78.5,4.1",
    page: landscapePage,
    settings: [
      halfLife,
      { name: "sigma", label: "Sigma", type: "number", help: "The width of a dent. Found if left empty." },
      { name: "window", label: "Window", type: "number", help: "Learn runs of this many rows." },
      { name: "stream", label: "Stream field", type: "text", help: "Tells a window's streams apart." },
    ],
  },
  rules: {
    title: "Rules",
    element: "cluster",
    purpose: "Labels records, and gives the reasons.",
    sample: "payee,amount,category\nCorner Bakery,4.20,Food\nCity Metro,2.75,Travel",
    page: rulesPage,
    settings: [
      { name: "target", label: "Target", type: "text", required: true, help: "The field that holds the label." },
    ],
  },
  concepts: {
    title: "Concepts",
    element: "node",
    purpose: "Says what comes next in a sequence, what goes with a set and what is odd.",
    sample: "items\nhome|search|cart\nhome|help",
    page: conceptsPage,
    settings: [
      { name: "ordered", label: "Order matters", type: "checkbox", help: "Clear it for sets, such as baskets." },
      halfLife,
    ],
  },
  pathways: {
    title: "Pathways",
    element: "link",
    purpose: "Grows connections between channels that fire together.",
    sample: "items\ndisk_full|db_slow\nlink_down|timeouts",
    page: pathwaysPage,
    settings: [
      { name: "side", label: "Side", type: "number", help: "Neurons along the grid's edge: 12 if left empty." },
    ],
  },
};

export const kindBadge = (kind) => h("span.badge", { class: `hue-${Object.keys(kinds).indexOf(kind)}` }, kind);
