// Pieces that several views show.

import { h } from "./dom.js";
import { capital, cut, day, hostName, moment, projectName } from "./format.js";
import { EVERY_PROJECT, address, changed, context, route } from "./routes.js";

const SOURCES = new Map([
  ["user", "you"],
  ["assistant", "the agent"],
  ["agent", "the agent"],
  ["model:rules", "automatic learning"],
]);

/** Plain text, with its `code spans` set as code. */
export const prose = (text) =>
  text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, at) => (at % 2 ? h("code", part) : part));

/** The tree that the server makes of Markdown. */
export function markdown(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const attributes = { href: node.page && address("wiki", node.page), start: node.start };
    return h(node.tag, attributes, markdown(node.children));
  });
}

export const heading = (title, about, ...actions) =>
  h("div.heading", h("div", h("h1", title), about && h("p", about)), h("div.buttons", actions));

export const section = (title, ...content) => h("section", h("h2", title), content);

export const empty = (title, advice, ...actions) =>
  h("div.empty", h("h2", title), h("p", prose(advice)), h("div.buttons", actions));

export const failure = (error) => h("div.callout.bad", { role: "alert" }, h("p", prose(error.message)));

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const meta = (...parts) =>
  h(
    "div.meta",
    parts.flat().map((part) => part && (part.nodeType ? part : h("span", part))),
  );

export const facts = (named) =>
  h(
    "dl.facts",
    Object.entries(named).map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );

export const tiles = (named) =>
  h(
    "dl.tiles",
    Object.entries(named).map(([name, value]) => h("div.card", h("dt", name), h("dd", value))),
  );

/** `options` are pairs of value and label. */
export const select = (attributes, options, chosen) =>
  h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

export const kindOptions = () => context.kinds.map((kind) => [kind, capital(kind)]);

export const tabs = (...links) =>
  h(
    "nav.tabs",
    links.map(([label, href, current]) => h("a", { href, "aria-current": current && "page" }, label)),
  );

export function pager({ page, more }, [back, on] = ["Newer", "Older"]) {
  const link = (label, to, possible) => h("a.button", { href: possible && changed({ page: to }) }, label);
  const links = [link(back, page - 1, page > 1), h("span", `Page ${page}`), link(on, page + 1, more)];
  return (page > 1 || more) && h("nav.pager", { "aria-label": "Pages" }, links);
}

export const pastTheEnd = () =>
  empty("There is no such page", "The list is shorter than that.", h("a.button", { href: changed({ page: 1 }) }, "First page"));

/** Neighbouring rows that have the same key, as lists. */
export function runs(rows, keyOf) {
  const found = [];
  for (const row of rows) {
    if (found.length && keyOf(found.at(-1)[0]) === keyOf(row)) found.at(-1).push(row);
    else found.push([row]);
  }
  return found;
}

/** The project's name, when rows of several are mixed. */
export const whose = (key) => route().chosen === EVERY_PROJECT && key && projectName(key);

/** What a reader must know before trusting a memory or a hit. */
export const marks = (found) => [
  found.kind && badge(found.kind, `kind.${found.kind.replace(/\W/g, "")}`),
  found.status && found.status !== "active" && badge(found.status, "warn"),
  found.pinned && badge("pinned"),
  found.kind && !found.project && badge("global"),
  found.privacy && found.privacy !== "private" && badge(found.privacy),
  found.author && badge(`from ${found.author}`),
  found.stale && badge("stale", "warn"),
  found.overdue && badge("overdue", "bad"),
  found.conflicts?.length > 0 && badge("in conflict", "bad"),
];

export function origin({ name, speaker, host }) {
  const who = speaker ?? SOURCES.get(name) ?? name;
  return host ? `${who}, in ${hostName(host)}` : who;
}

/** A turn opens at the `excerpt` that a search showed of it. */
export function addressOf(found, excerpt = []) {
  const marked = (nodes) => nodes.flatMap((node) => (node.tag === "mark" ? node.children : marked(node.children ?? [])));
  const mark = !found.kind && [...new Set(marked(excerpt))].join(" ");
  return address(found.kind ? "memory" : "conversation", found.id, { mark });
}

/** A memory or a turn in a list. */
export const row = (found, ...notes) =>
  h(
    "li",
    h(
      "a.row",
      { href: addressOf(found) },
      h("p.text", prose(cut(found.text, 320) || "This text was erased.")),
      meta(
        notes,
        marks(found),
        whose(found.project),
        `from ${origin(found.source)}`,
        day(found.source.time ?? found.created),
      ),
    ),
  );

export const list = (...rows) => h("ul.rows.card", rows);

export function turnHeading({ role, source }, ...rest) {
  const who = source.speaker ?? (role === "user" ? "You" : role === "assistant" ? "Agent" : capital(role));
  return meta(h("strong", who), source.time && moment(source.time), rest);
}

/** Stands in for a view that can only show one project. */
export function projectChoice(title) {
  const links = context.projects.map(({ key, name }) => h("a.button", { href: changed({ project: key }) }, name));
  return [heading(title), empty("Choose a project", `Each project has its own ${title.toLowerCase()}.`, links)];
}

/** The controls that narrow a list by agent program and by day. */
export const hostAndDays = (fields) => [
  select(
    { name: "host", "aria-label": "Host" },
    [["", "Any host"], ...context.here.hosts.map((host) => [host, hostName(host)])],
    fields.host,
  ),
  h("label", "From", h("input", { type: "date", name: "since", value: fields.since })),
  h("label", "to", h("input", { type: "date", name: "until", value: fields.until })),
];
