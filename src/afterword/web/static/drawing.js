// Drawing a graph as SVG, so that every thing is a link that the keyboard reaches. D3 lays it out.

import "./vendor/d3-dispatch.min.js";
import "./vendor/d3-quadtree.min.js";
import "./vendor/d3-timer.min.js";
import "./vendor/d3-force.min.js";
import { h, svg } from "./dom.js";
import { count, cut, words } from "./format.js";

const TONES = {
  file: "teal",
  symbol: "blue",
  package: "violet",
  service: "violet",
  error: "red",
  person: "amber",
  decision: "amber",
};
const HEIGHT = 28;
const GAP = 16;
const TICKS = 300;
// Below this scale labels cannot be read, so the picture scrolls instead of shrinking.
const SMALLEST_SCALE = 0.8;

export const toneOf = (kind) => `tone-${Object.hasOwn(TONES, kind) ? TONES[kind] : "grey"}`;

/** A path goes by its last part. */
export const labelOf = (name) => cut(/\s/.test(name) ? name : (name.split("/").findLast(Boolean) ?? name), 30);

/** Pushes overlapping labels apart. D3's own collision force knows only circles, which waste the room above and below. */
function separate(nodes) {
  let moved = false;
  for (const [at, one] of nodes.entries()) {
    for (const other of nodes.slice(at + 1)) {
      const across = (one.width + other.width) / 2 + GAP - Math.abs(one.x - other.x);
      const down = HEIGHT + GAP - Math.abs(one.y - other.y);
      if (across < 1 || down < 1) continue;
      const [axis, overlap] = across < down ? ["x", across] : ["y", down];
      const push = (Math.sign(one[axis] - other[axis]) || 1) * (overlap / 2);
      one[axis] += push;
      other[axis] -= push;
      moved = true;
    }
  }
  return moved;
}

function layOut(graph) {
  const ruler = h("canvas").getContext("2d");
  ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;
  const labels = graph.nodes.map((node) => labelOf(node.name));
  const nodes = graph.nodes.map((node, at) => {
    const isAmbiguous = labels.indexOf(labels[at]) !== labels.lastIndexOf(labels[at]);
    const label = isAmbiguous ? cut(node.name.split("/").slice(-2).join("/"), 40) : labels[at];
    return { ...node, label, width: ruler.measureText(label).width + 36 };
  });
  const links = graph.edges.map((edge) => ({ ...edge, source: edge.start, target: edge.end }));
  // A few things lie wide, as the window does. Many grow downwards, where the page can scroll.
  const [sideways, upright] =
    innerWidth < 760 ? [0.6, 0.1] : nodes.length > 30 ? [nodes.length / 330, 0.18] : [0.085, 0.2];
  d3.forceSimulation(nodes)
    .force(
      "links",
      d3
        .forceLink(links)
        .id((node) => node.name)
        .distance(165),
    )
    .force("apart", d3.forceManyBody().strength(-700))
    .force("across", d3.forceX().strength(sideways))
    .force("down", d3.forceY().strength(upright))
    .force("labels", (alpha) => alpha < 0.1 && separate(nodes))
    .stop()
    .tick(TICKS);
  for (let round = 0; round < TICKS && separate(nodes); round++);
  return { nodes, links };
}

/** `addressOf` says where choosing a thing leads. */
export function drawing(graph, addressOf) {
  const { nodes, links } = layOut(graph);
  const lines = links.map(({ source, target, basis, relation, count: times }) => {
    const ends = {
      x1: source.x,
      y1: source.y,
      x2: target.x,
      y2: target.y,
      "stroke-width": Math.min(3, 1 + Math.log10(times)),
    };
    return svg(
      basis === "stated" ? "line" : "line.loose",
      ends,
      svg("title", `${source.label} ${words(relation)} ${target.label}`),
    );
  });

  function light(node) {
    const touches = (link) => link.source === node || link.target === node;
    const near = new Set([node, ...links.filter(touches).flatMap((link) => [link.source, link.target])]);
    links.forEach((link, at) => lines[at].classList.toggle("dim", Boolean(node) && !touches(link)));
    nodes.forEach((other, at) => things[at].classList.toggle("dim", Boolean(node) && !near.has(other)));
  }

  const things = nodes.map((node) => {
    const [on, off] = [() => light(node), () => light(null)];
    const [x, y] = [node.x - node.width / 2, node.y];
    return svg(
      `a.${toneOf(node.kind)}${graph.focus.includes(node.name) ? ".focus" : ""}`,
      {
        href: addressOf(node.name),
        "aria-label": node.name,
        onmouseenter: on,
        onfocus: on,
        onmouseleave: off,
        onblur: off,
      },
      svg("title", `${node.name}: ${node.kind}, ${count(node.mentions, "mention")}`),
      svg("rect", { x, y: y - HEIGHT / 2, width: node.width, height: HEIGHT, rx: HEIGHT / 2 }),
      svg("circle", { cx: x + 14, cy: y, r: 4 }),
      svg("text", { x: x + 24, y: y + 4.5 }, node.label),
    );
  });
  const left = Math.min(...nodes.map((node) => node.x - node.width / 2)) - GAP;
  const top = Math.min(...nodes.map((node) => node.y)) - HEIGHT;
  const width = Math.max(...nodes.map((node) => node.x + node.width / 2)) + GAP - left;
  const height = Math.max(...nodes.map((node) => node.y)) + HEIGHT - top;
  const style = { minWidth: `${width * SMALLEST_SCALE}px`, maxWidth: `${width * 1.1}px` };
  const canvas = h("div.canvas", svg("svg", { viewBox: [left, top, width, height].join(" "), style }, lines, things));
  requestAnimationFrame(() => (canvas.scrollLeft = (canvas.scrollWidth - canvas.clientWidth) / 2));
  return canvas;
}
