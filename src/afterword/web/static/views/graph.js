// The entity graph: the most prominent things, or the neighbours of one.

import { get } from "../api.js";
import { h } from "../dom.js";
import { drawing, labelOf, toneOf } from "../drawing.js";
import { count, number, short, words } from "../format.js";
import { empty, failure, heading, list, meta, projectChoice, row, section, select } from "../parts.js";
import { EVERY_PROJECT, address, changed, go } from "../routes.js";

const SIZES = ["15", "25", "50", "100"];
const MOST_LISTED = 30;

function controls(nodes, { thing, depth, limit }) {
  const choose = (name, label, options, chosen) =>
    select({ "aria-label": label, onchange: ({ target }) => go(changed({ [name]: target.value })) }, options, chosen);
  const onkeydown = ({ key, target }) => key === "Enter" && go(changed({ thing: target.value.trim() }));
  const label = "Find a file, symbol or error";
  return h(
    "div.filters",
    h("input.wide", {
      type: "search",
      list: "things",
      value: thing,
      placeholder: label,
      "aria-label": label,
      onkeydown,
    }),
    h(
      "datalist",
      { id: "things" },
      nodes.map((node) => h("option", { value: node.name })),
    ),
    thing &&
      choose(
        "depth",
        "Depth",
        [
          ["1", "One step"],
          ["2", "Two steps"],
          ["3", "Three steps"],
        ],
        depth,
      ),
    choose(
      "limit",
      "Size",
      SIZES.map((size) => [size, `${size} things`]),
      limit,
    ),
    thing && h("a.button", { href: address("graph") }, "Overview"),
  );
}

function edgeRow(edge) {
  const end = (name) => h("a", { href: changed({ thing: name }), title: name }, labelOf(name));
  const basis = edge.basis === "stated" ? "stated" : "an association";
  return h(
    "li.link",
    h("span", end(edge.start), ` ${words(edge.relation)} `, end(edge.end)),
    meta(
      basis,
      count(edge.count, "time"),
      edge.sources.map((source) => h("a", { href: address("memory", source) }, short(source))),
    ),
  );
}

function legend(nodes) {
  const kinds = [...new Set(nodes.map((node) => node.kind))].sort();
  return h(
    "div.legend",
    kinds.map((kind) => h(`span.${toneOf(kind)}`, kind)),
    h("small", "Solid lines are stated, dashed ones are associations."),
  );
}

export async function render({ chosen, fields }) {
  if (chosen === EVERY_PROJECT) return projectChoice("Graph");
  const asked = { thing: fields.thing, depth: fields.depth, limit: fields.limit ?? (innerWidth < 760 ? "15" : "25") };
  const { graph, sources, error } = await get("graph", asked).catch((problem) => ({ error: problem }));
  if (error) return [heading("Graph"), controls([], asked), failure(error)];
  if (!graph.nodes.length) return [heading("Graph"), empty("Nothing to draw yet", graph.note ?? "")];
  const total = Object.values(graph.totals).reduce((sum, things) => sum + things, 0);
  const focus = graph.nodes.find((node) => graph.focus.includes(node.name));
  const about = focus
    ? `Around ${focus.name}: ${focus.kind}, ${count(focus.mentions, "mention")}.`
    : `${number(graph.nodes.length)} of ${count(total, "thing")}, the most prominent. Choose one to see what is around it.`;
  return [
    heading("Graph", about),
    controls(graph.nodes, asked),
    h(
      "figure.card.graph",
      drawing(graph, (name) => changed({ thing: name })),
      legend(graph.nodes),
    ),
    graph.note && h("p.caption", graph.note),
    sources.length > 0 && section("Mentioned in", list(sources.map((source) => row(source)))),
    graph.edges.length > 0 && section("Strongest links", list(graph.edges.slice(0, MOST_LISTED).map(edgeRow))),
  ];
}
