// One memory: what it says, where it came from, and every way to correct it.

import { button, change, dialog, erase, isEditable, write } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, cut, moment, projectName, short, words } from "../format.js";
import { facts, list, marks, meta, origin, prose, row, section, turnHeading } from "../parts.js";
import { address } from "../routes.js";
import { eventRows } from "./activity.js";
import { sides } from "./conflicts.js";

const markAs = (memory, mark, done) => () => change("mark", { id: memory.id, mark }, done);

function share(memory) {
  const warning = h("p", "The next sync carries it to your team. Its earlier versions and its source stay private.");
  dialog("Share this memory?", warning, "Share", markAs(memory, "share", "Shared."));
}

function actions(memory) {
  const { id, pinned, status } = memory;
  const correcting = status === "active" && [
    isEditable(memory) && button("Edit", () => write(memory), "primary"),
    button(
      pinned ? "Unpin" : "Pin",
      pinned ? markAs(memory, "unpin", "Unpinned.") : markAs(memory, "pin", "Pinned to every briefing."),
    ),
    memory.privacy === "private" && button("Share", () => share(memory)),
    memory.author && button("Accept", markAs(memory, "accept", "It now counts as your own.")),
    button("Helpful", markAs(memory, "helpful", "It will rank higher.")),
    button("Wrong", markAs(memory, "wrong", "It will rank lower. Edit or forget it to be rid of it.")),
  ];
  const removing = [
    status === "active" && button("Forget", () => change("forget", { id }, "Forgotten.")),
    status !== "erased" && button("Erase…", () => erase(memory, address("search")), "wary"),
  ];
  return status !== "erased" && h("div.actions", h("div.buttons", correcting), h("div.buttons", removing));
}

function standing(memory, events) {
  const forgetting = events.find((event) => event.type === "memory.forgotten" && !event.undone);
  if (memory.status === "forgotten" && forgetting) {
    const restore = button("Bring it back", () => change("undo", { id: forgetting.id }, "It is back."));
    return h("div.callout.warn", h("p", "This memory is forgotten: no search or briefing shows it."), restore);
  }
  if (memory.status === "active" && memory.stale) {
    const confirm = button("It still holds", markAs(memory, "confirm", "Confirmed."));
    return h("div.callout.warn", h("p", "A file that this memory is about has changed since."), confirm);
  }
  return null;
}

function sourceTurns(turn, quote) {
  const at = quote ? turn.text.indexOf(quote) : -1;
  const start = Math.max(0, at - 300);
  const text =
    at < 0
      ? prose(cut(turn.text, 900))
      : [
          start > 0 && "…",
          turn.text.slice(start, at),
          h("mark", prose(quote)),
          prose(cut(turn.text.slice(at + quote.length), 300)),
        ];
  const beside = (other) => h("div.turn.beside", turnHeading(other), h("p.text", prose(cut(other.text, 220))));
  return h(
    "div.card.turns",
    turn.before.map(beside),
    h("div.turn.cited", turnHeading(turn), h("p.text", text)),
    turn.after.map(beside),
    h("a.onward", { href: address("conversation", turn.id) }, "Open the conversation"),
  );
}

function particulars(memory) {
  const { source, usage, claim } = memory;
  return facts({
    Id: h("code", { title: memory.id }, short(memory.id)),
    Project: projectName(memory.project),
    From: `${origin(source)}${source.verified ? " (verified)" : ""}`,
    Locator: source.locator,
    Dated: moment(source.time ?? memory.created),
    Due: memory.deadline && moment(memory.deadline),
    Claim: claim && `${claim.key} = ${claim.value}`,
    Key: memory.key,
    Confidence: `${Math.round(100 * memory.confidence)}%`,
    Used: count(usage.uses, "time"),
    Rated: usage.helpful + usage.wrong > 0 && `${usage.helpful} helpful, ${usage.wrong} wrong`,
    "Said again": memory.repeats.length > 0 && count(memory.repeats.length, "time"),
    Tags: memory.tags.join(", "),
    Files: memory.files.length > 0 && memory.files.map((file) => h("div", h("code", file))),
  });
}

function linkRow(link, memory, others) {
  const outgoing = link.memory === memory.id;
  const other = others[outgoing ? link.other : link.memory];
  return other && row(other, h("strong", outgoing ? words(link.relation) : `${words(link.relation)} this`));
}

export async function render({ id }) {
  const { found: memory, others, links, source, events } = await get("show", { id });
  if (memory.type === "turn") return location.replace(address("conversation", memory.id));
  const known = (ids) => ids.map((one) => others[one]).filter(Boolean);
  const listed = (title, rows) => rows.length > 0 && section(title, list(rows));
  const rivals = [memory, ...known(memory.conflicts)].map((one) => ({ memories: [one] }));
  return [
    h("div.heading", h("h1.crumbs", h("a", { href: address("search") }, "Memories"), ` / ${short(memory.id)}`)),
    standing(memory, events),
    h(
      "article.card.memory",
      meta(marks(memory)),
      h("p.text", prose(memory.text || "This memory was erased.")),
      memory.cues.length > 0 &&
        h(
          "div.cues",
          h("span", "Comes up for"),
          memory.cues.map((cue) => h("q", cue)),
        ),
      actions(memory),
    ),
    h(
      "div.columns",
      h(
        "div",
        rivals.length > 1 && section("Conflict", sides(rivals)),
        listed(
          "Replaced by",
          known(memory.superseded_by).map((one) => row(one)),
        ),
        source && section("Where it came from", sourceTurns(source, memory.source.quote)),
        !source && memory.source.quote && section("Where it came from", h("blockquote.text", memory.source.quote)),
        listed(
          "Earlier versions",
          memory.versions.map((one) => row(one)),
        ),
        listed("Links", links.map((link) => linkRow(link, memory, others)).filter(Boolean)),
        listed(
          "History",
          eventRows(events, moment),
        ),
      ),
      memory.status !== "erased" && h("aside", section("Details", particulars(memory))),
    ),
  ];
}
