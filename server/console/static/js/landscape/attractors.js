// The list of a landscape's attractors, each of which can be named.

import { h } from "../dom.js";
import { clip, integer, number, percent } from "../format.js";
import { card, chip, form, hueClass, meter, outlet, searchable, table, textInput } from "../widgets.js";
import { titleOf } from "./map.js";

const PAGE_SIZE = 10;
const FIELDS_SHOWN = 6;
const ELEMENTS_SHOWN = 4;

export function coordinate(value) {
  if (!Array.isArray(value)) return number(value);
  return value.slice(0, ELEMENTS_SHOWN).map(number).join(", ") + (value.length > ELEMENTS_SHOWN ? ", …" : "");
}

/** onRename is called once an attractor has its new name. */
export function attractorsCard(api, attractors, fields, onRename) {
  const problem = outlet();

  function nameForm(attractor) {
    const save = async () => {
      attractor.name = (await api.nameAttractor(attractor.id, input.value.trim())).name;
      onRename();
    };
    const input = textInput({
      value: attractor.name,
      maxlength: 200,
      placeholder: `Name #${attractor.id}`,
      "aria-label": `Name of attractor ${attractor.id}`,
      onchange: () => problem.show(save),
    });
    // Enter changes the input too, so the form itself has nothing to do.
    return h(
      "div.naming",
      h("span.dot", { class: hueClass(attractors.indexOf(attractor)) }),
      form(() => {}, input),
    );
  }

  const centre = ({ center }) =>
    fields.slice(0, FIELDS_SHOWN).map(({ name }) => chip([h("small", clip(name, 24)), " ", coordinate(center[name])]));
  const columns = [
    { title: "Name", cell: nameForm },
    { title: "Id", numeric: true, cell: (a) => String(a.id) },
    {
      title: "Share",
      numeric: true,
      cell: (a) => h("span.gauge", { class: hueClass(attractors.indexOf(a)) }, percent(a.share), meter(a.share)),
    },
    { title: "Rows", numeric: true, cell: (a) => integer(a.mass) },
    { title: "Centre", cell: (a) => h("div.chips", centre(a)) },
  ];
  const textOf = (attractor) => `${titleOf(attractor)} #${attractor.id}`;
  const list = searchable(attractors, {
    label: "Search attractors",
    size: PAGE_SIZE,
    textOf,
    render: (page) => table(columns, page),
  });
  return card("Attractors", attractors.length > PAGE_SIZE && list.box, problem.element, list.element);
}
