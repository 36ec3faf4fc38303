// The rules page: accuracy, a row to try, and every rule.

import { h } from "../dom.js";
import { count, integer, percent } from "../format.js";
import { rowForm } from "../rowform.js";
import { card, chip, hint, meter, notice, outlet, searchable, shares, table } from "../widgets.js";

const PAGE_SIZE = 15;
const CANDIDATES = 4;

const conclusion = (rule) => (rule.against ? `not ${rule.label}` : String(rule.label));

const columns = [
  { title: "If", cell: (rule) => h("span.condition", rule.rule) },
  { title: "Then", cell: (rule) => chip(conclusion(rule)) },
  { title: "Rows", numeric: true, cell: (rule) => integer(rule.support) },
  { title: "Right", numeric: true, cell: (rule) => h("span.gauge", percent(rule.precision), meter(rule.precision)) },
];

export async function rulesPage({ api, memory }) {
  const rules = await api.all("rules");
  const textOf = (rule) => `${rule.rule} ${conclusion(rule)}`;
  const list = searchable(rules, {
    label: "Search rules",
    size: PAGE_SIZE,
    textOf,
    render: (page) => table(columns, page),
  });
  const rulesCard =
    rules.length > 0
      ? card(count(rules.length, "rule"), list.box, list.element)
      : card(
          "No rules yet",
          null,
          hint(
            "Rules form once a pattern has held for several rows. The memory answers before that, from the rows most alike.",
          ),
        );
  return h("div.split.side-first", rulesCard, h("div.stack", accuracyCard(memory.accuracy), tryCard(api, memory)));
}

function accuracyCard(accuracy) {
  if (!accuracy?.rows) return card("Accuracy", null, hint("It shows after a few labelled rows."));
  return card(
    "Accuracy",
    `last ${count(accuracy.rows, "row")}`,
    shares([["Right before it saw the label", accuracy.running]]),
    h("div.muted", shares([["Baseline: always the commonest label", accuracy.baseline]])),
  );
}

function tryCard(api, { fields, settings }) {
  const isInput = ({ name, type }) => type !== "ignore" && name.toLowerCase() !== settings.target.toLowerCase();
  const placeholder = ({ type }) => (type === "tags" || type === "bits" ? "one|two" : null);
  const inputs = fields.filter(isInput).map((field) => ({ name: field.name, placeholder: placeholder(field) }));
  const answer = outlet(hint("Fill in the fields that you know."));
  const ask = (readRow) =>
    answer.show(async () => {
      const { answers, unknown } = await api.recall([readRow()], { top: CANDIDATES });
      return [
        unknown && notice("warn", `Not known to this memory: ${unknown.join(", ")}`),
        describe(answers[0], settings.target),
      ];
    });
  return card("Try a row", null, rowForm(inputs, "Ask", ask).element, answer.element);
}

function describe({ label, candidates, because = [] }, target) {
  if (label === null) return hint("The row holds nothing that the memory has learned.");
  const reason = (rule) =>
    h(
      "li",
      h("span.condition", rule.rule),
      h("small", `${conclusion(rule)} in ${percent(rule.precision)} of ${count(rule.support, "row")}`),
    );
  return [
    h("div.verdict", h("small", target), h("strong", [label].flat().join(", ") || "none")),
    shares(candidates.map((candidate) => [String(candidate.label), candidate.probability])),
    h("h3", "Because"),
    because.length > 0
      ? h("ul.reasons", because.map(reason))
      : hint("No rule fired. The answer rests on the rows most alike."),
  ];
}
