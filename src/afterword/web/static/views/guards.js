// The commands and edits that agents are refused, and proposals for more.

import { button, change, dialog, field, lines, notify, placeField } from "../actions.js";
import { get, post } from "../api.js";
import { h } from "../dom.js";
import { count, day } from "../format.js";
import { badge, empty, heading, list, meta, projectChoice, prose, section, select } from "../parts.js";
import { EVERY_PROJECT, address, refresh, route } from "../routes.js";

const PROPOSERS = { agent: "by an agent", import: "by an import" };
const ANSWERS = [
  ["", "Refuse the call"],
  ["ask", "Ask me"],
];

function add() {
  const content = [
    field(
      "Commands",
      h("textarea", { name: "commands", rows: 2, autofocus: true, placeholder: "git push --force" }),
      "One form a line.",
    ),
    field("Paths", h("textarea", { name: "paths", rows: 2, placeholder: "gen/*" }), "Not to be edited. One a line."),
    field("Reason", h("input", { name: "say" }), "The agent is told this."),
    field("Only until", h("input", { name: "after" }), "A command that must have succeeded since the last edit."),
    h("div.pair", field("Answer", select({ name: "ask" }, ANSWERS, "")), placeField()),
  ];
  dialog("Add a guard", content, "Save", async ({ commands, paths, say, after, ask, place }) => {
    const given = { commands: lines(commands), paths: lines(paths), say, after: after.trim() || null, ask: !!ask };
    const { state } = await post("add_guard", { ...given, everywhere: place === EVERY_PROJECT }, place);
    notify(state === "on" ? "The guard is in force." : "Only proposed, because an agent started this page.");
    refresh();
  });
}

function rule({ commands, paths, after, ask }) {
  const forms = [...commands.map((form) => h("code", form)), ...paths.map((path) => ["edits to ", h("code", path)])];
  return h(
    "p.text",
    ask ? "Ask about " : "Refuse ",
    forms.map((form, at) => [at > 0 && " or ", form]),
    after && [" until ", h("code", after), " has succeeded"],
  );
}

function guardRow(guard, label, notes, more, ...buttons) {
  const lesson = guard.memory && h("a", { href: address("memory", guard.memory) }, "for a lesson");
  const about = meta(!guard.project && badge("global"), notes, lesson || PROPOSERS[guard.proposed_by]);
  const reason = guard.say && h("p.text.faint", prose(guard.say));
  return h("li.event.guard", h("strong", label), h("div", rule(guard), reason, about, more), h("div.buttons", buttons));
}

const turn = ({ id }, label, on, done, look) => button(label, () => change("turn_guard", { id, on }, done), look);
const remove = ({ id }, label, done) => button(label, () => change("remove_guard", { id }, done), "quiet");

function keptRow(guard) {
  const isOn = guard.state === "on";
  const toggle = turn(guard, isOn ? "Turn off" : "Turn on", !isOn, `The guard is ${isOn ? "off" : "in force"}.`);
  return guardRow(guard, isOn ? "On" : "Off", null, null, toggle, remove(guard, "Remove", "Removed."));
}

function proposedRow(guard) {
  const summary = `It would have stopped ${count(guard.times, "past call")}`;
  const call = ({ text, conversation, time }) =>
    h("li", h("a", { href: address("conversation", conversation) }, h("code", text)), time && ` ${day(time)}`);
  const calls = guard.times > 0 && h("details", h("summary", summary), h("ul", guard.would_have_stopped.map(call)));
  const accept = turn(guard, "Accept", true, "The guard is in force.", "primary");
  return guardRow(guard, "Proposed", !calls && summary, calls, accept, remove(guard, "Decline", "Declined."));
}

export async function render() {
  if (route().chosen === EVERY_PROJECT) return projectChoice("Guards");
  const { guards, proposed } = await get("guards");
  const about = "Commands and edits that agents are refused. A guard prevents slips, and is no sandbox.";
  return [
    heading("Guards", about, button("Add a guard", add, "primary")),
    guards.length
      ? list(guards.map(keptRow))
      : empty("No guard yet", "Add one for a rule that must not be forgotten, such as no `git push --force`."),
    proposed.length > 0 && section("Proposed, and not in force", list(proposed.map(proposedRow))),
  ];
}
