// What was learned and changed, and what agents were told.

import { button, change } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { capital, clock, count, day, moment, quoted, short, words } from "../format.js";
import { badge, empty, heading, list, meta, pager, pastTheEnd, prose, runs, section, tabs, whose } from "../parts.js";
import { address } from "../routes.js";

const EVENTS = { "item.set": "Set", "item.removed": "Removed", undo: "Undid" };
const MOMENTS = {
  start: "At the start",
  compaction: "After a compaction",
  prompt: "With a prompt",
  before_tool: "Before a tool ran",
  after_tool: "After a tool ran",
};

/** `subject` says what the event is about, where that is not plain already. */
function eventRow(event, times, when, subject) {
  const name = EVENTS[event.type] ?? capital(words(event.type.replace("memory.", "")));
  const isGone = event.type === "erased" || !event.summary;
  const reverse = () => change("undo", { id: event.id }, `Undone: ${name.toLowerCase()} ${quoted(event.summary)}.`);
  const undo = !isGone && button("Undo", reverse, "quiet");
  return h(
    event.undone ? "li.event.undone" : "li.event",
    h("strong", name, times > 1 && ` ×${times}`),
    h("div", subject, meta(when, subject && whose(event.project), event.reason && h("span", prose(event.reason)))),
    event.undone ? badge("undone") : undo,
  );
}

/** The repeats that one run found of one memory are one row, as they are one change to undo. */
export function eventRows(events, whenOf, subjectOf = () => undefined) {
  const isRepeat = (event) => event.type.endsWith("repeated") && event.run;
  const changes = runs(events, (event) => (isRepeat(event) ? `${event.run} ${event.subject} ${event.undone}` : event.id));
  return changes.map(([event, ...more]) => eventRow(event, 1 + more.length, whenOf(event.time), subjectOf(event)));
}

/** A link, if the id is one of the `memories`. */
function subjectOf(id, text, memories) {
  if (!text) return h("p.text.faint", "Erased text");
  return memories.includes(id) ? h("a.text", { href: address("memory", id) }, prose(text)) : h("p.text", prose(text));
}

async function changes({ page }) {
  const found = await get("changes", { page });
  if (!found.rows.length && found.page > 1) return pastTheEnd();
  if (!found.rows.length)
    return empty("Nothing has changed yet", "Whatever is learned, edited or tidied will be listed here, with an undo.");
  const rows = (events) => eventRows(events, clock, (event) => subjectOf(event.subject, event.summary, found.memories));
  const days = runs(found.rows, (event) => day(event.time));
  return [days.map((events) => section(day(events[0].time), list(rows(events)))), pager(found)];
}

/** An injected item word for word, which leads to its source. */
export function givenRow({ id, text, reason, tokens, shown, source, withheld }, when) {
  const given = prose(text || capital(reason));
  const href = source && address(source === id ? "memory" : "conversation", source);
  const said = withheld ? "It may be handed over again." : "It will not be handed over again. Searches still find it.";
  const flip = () => change("withhold", { id: source, undo: withheld }, said);
  return h(
    shown ? "li.event" : "li.event.missed",
    h("strong", withheld ? "Withheld" : shown ? "Shown" : "Nearly"),
    h("div", href ? h("a.text", { href }, given) : h("p.text", given), meta(when, text && reason, shown && count(tokens, "token"))),
    shown && source && button(withheld ? "Allow again" : "Not useful", flip, "quiet"),
  );
}

function injectionBlock(rows, archived) {
  const [{ moment: when, time, conversation, project }] = rows;
  const name = `conversation ${short(conversation)}`;
  const cost = count(
    rows.reduce((sum, row) => sum + row.tokens, 0),
    "token",
  );
  const where = archived.includes(conversation) ? h("a", { href: address("conversation", conversation) }, name) : name;
  return section(
    [MOMENTS[when] ?? capital(words(when)), meta(moment(time), where, whose(project), cost)],
    list(rows.toReversed().map((row) => givenRow(row))),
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
    !found.blocks.length && (found.page > 1 ? pastTheEnd() : empty("Nothing has been injected", advice)),
    found.blocks.map((rows) => injectionBlock(rows, found.archived)),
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
