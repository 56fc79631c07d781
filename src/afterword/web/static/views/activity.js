// What was learned and changed, and what agents were told.

import { button, change } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { capital, clock, count, day, moment, short, words } from "../format.js";
import { badge, empty, heading, list, meta, pager, prose, runs, section, tabs, whose } from "../parts.js";
import { address } from "../routes.js";

const EVENTS = { "item.set": "Set", "item.removed": "Removed", undo: "Undid" };
const MOMENTS = {
  start: "At the start",
  prompt: "With a prompt",
  before_tool: "Before a tool ran",
  after_tool: "After a tool ran",
};

/** `subject` says what the event is about, where that is not plain already. */
export function eventRow(event, when, subject) {
  const name = EVENTS[event.type] ?? capital(words(event.type.replace("memory.", "")));
  const isGone = event.type === "erased" || !event.summary;
  const undo = !isGone && button("Undo", () => change("undo", { id: event.id }, "Undone."), "quiet");
  return h(
    event.undone ? "li.event.undone" : "li.event",
    h("strong", name),
    h("div", subject, meta(when, subject && whose(event.project), event.reason && h("span", prose(event.reason)))),
    event.undone ? badge("undone") : undo,
  );
}

/** A link, if the id is one of the `memories`. */
function subjectOf(id, text, memories) {
  if (!text) return h("p.text.faint", "Erased text");
  return memories.includes(id) ? h("a.text", { href: address("memory", id) }, prose(text)) : h("p.text", prose(text));
}

async function changes({ page }) {
  const found = await get("changes", { page });
  if (!found.rows.length)
    return empty("Nothing has changed yet", "Whatever is learned, edited or tidied will be listed here, with an undo.");
  const row = (event) => eventRow(event, clock(event.time), subjectOf(event.subject, event.summary, found.memories));
  const days = runs(found.rows, (event) => day(event.time));
  return [days.map((events) => section(day(events[0].time), list(events.map(row)))), pager(found)];
}

function injectionRow({ id, text, reason, tokens, shown }, memories) {
  const what = subjectOf(id, text || capital(reason), memories);
  return h(
    shown ? "li.event" : "li.event.missed",
    h("strong", shown ? "Shown" : "Nearly"),
    h("div", what, text && meta(reason)),
    shown && h("span.cost", count(tokens, "token")),
  );
}

function injectionBlock(rows, { archived, memories }) {
  const [{ moment: when, time, conversation, project }] = rows;
  const name = `conversation ${short(conversation)}`;
  const cost = count(
    rows.reduce((sum, row) => sum + row.tokens, 0),
    "token",
  );
  const where = archived.includes(conversation) ? h("a", { href: address("conversation", conversation) }, name) : name;
  return section(
    [MOMENTS[when] ?? capital(words(when)), meta(moment(time), where, whose(project), cost)],
    list(rows.toReversed().map((row) => injectionRow(row, memories))),
  );
}

async function injections({ page, conversation }) {
  const found = await get("injections", { page, conversation });
  const only =
    conversation &&
    h(
      "p.caption",
      `Only conversation ${short(conversation)}. `,
      h("a", { href: address("activity", "injected") }, "Show all"),
    );
  const advice = "After `afterword setup`, what each conversation is told appears here, with the reason and the cost.";
  return [
    only,
    !found.rows.length && empty("Nothing has been injected", advice),
    runs(found.rows, (row) => [row.time, row.conversation, row.moment].join()).map((rows) =>
      injectionBlock(rows, found),
    ),
    pager(found),
  ];
}

export async function render({ id, fields }) {
  const injected = id === "injected";
  return [
    heading("Activity", "What changed and why, and what your agents were told."),
    tabs(["Changes", address("activity"), !injected], ["Injected", address("activity", "injected"), injected]),
    await (injected ? injections(fields) : changes(fields)),
  ];
}
