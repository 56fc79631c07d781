// One conversation: its digest, then its turns a page at a time. Given a turn's id, it opens at that turn.

import { button, erase } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { capital, count, cut, short } from "../format.js";
import { badge, facts, heading, markdown, pager, pastTheEnd, prose, turnHeading } from "../parts.js";
import { address } from "../routes.js";
import { summary } from "./conversations.js";

const MOST_FILES = 12;
// In characters: matches this close together are one place in a turn.
const NEAR = 300;

function toolCalls(calls) {
  const call = ({ id, name, summary: what, file, failed, output }) =>
    h(
      "li",
      h("strong", name),
      h("code", cut(what || file || "", 300)),
      failed && badge("failed", "bad"),
      button("Erase call…", () => erase({ id }, location.hash), "quiet"),
      output && h("pre", output),
    );
  const title = `${count(calls.length, "tool call")}: ${[...new Set(calls.map(({ name }) => name))].join(", ")}`;
  return calls.length > 0 && h("details.calls", h("summary", title), h("ul", calls.map(call)));
}

function digestCard({ digest, archived, subagents }) {
  const lines = (rows, line) => rows.length > 0 && rows.map((row) => h("p", line(row)));
  const opens = (id, ...content) => h("a", { href: address("conversation", id) }, content);
  const point = ({ turn, kind, text, taken_back: isPast }) => [
    opens(turn, isPast ? "Taken back" : capital(kind)),
    ": ",
    prose(cut(text, 260)),
  ];
  const commit = ({ hash, subject }) => [
    hash && (archived.includes(hash) ? opens(hash, short(hash)) : h("code", short(hash))),
    ` ${subject}`,
  ];
  const files = digest.files.slice(0, MOST_FILES).map((file) => [h("a", { href: address("conversations", "", { file }) }, file), " "]);
  const told = {
    Outcome: digest.outcome && prose(digest.outcome),
    Open: lines(digest.open, prose),
    "In git": digest.fate,
    Points: lines(digest.points, point),
    Changed: files.length > 0 && [files, digest.files.length > MOST_FILES && `and ${digest.files.length - MOST_FILES} more`],
    Commits: lines(digest.committed, commit),
    References: [...digest.tickets, ...digest.pull_requests].join(", "),
    Subagents: lines(subagents, (turn) => opens(turn.id, cut(turn.text, 110))),
    Resume: digest.command && h("code", digest.command),
  };
  return h("div.card.padded.digest", facts(told));
}

/** Marks the words of a search, and gives the class `best` to the mark that has most different ones just after it. */
function markWords(element, words) {
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[^\p{L}\p{N}]/gu, "[^]")).join("|")})`, "iu");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const marks = [];
  let at = 0;
  for (const node of nodes) {
    const pieces = node.data.split(pattern).map((text, odd) => {
      at += text.length;
      if (odd % 2) marks.push({ at, word: text.toLowerCase(), mark: h("mark", text) });
      return odd % 2 ? marks.at(-1).mark : text;
    });
    node.replaceWith(...pieces);
  }
  const variety = ({ at: from }) => new Set(marks.filter((one) => one.at >= from && one.at < from + NEAR).map((one) => one.word)).size;
  marks.toSorted((a, b) => variety(b) - variety(a))[0]?.mark.classList.add("best");
}

export async function render({ id, fields }) {
  const found = await get("conversation", { id, page: fields.page });
  const { conversation, rows, page } = found;
  const isWanted = (turn) => !conversation.id.startsWith(id) && turn.id.startsWith(id);
  const afterErasing = (turn) => {
    const other = rows.find((row) => row.turn !== turn)?.turn;
    // A subagent's part shares its parent's id, and is opened by one of its turns.
    if (conversation.subagent && other) return address("conversation", other.id);
    if (conversation.turns === 1) return address("conversations");
    return address("conversation", conversation.id, { page: other ? page : page - 1 });
  };
  const step = ({ turn, markdown: tree, calls }) => {
    const text = tree ? h("div.markdown", markdown(tree)) : h("p.text", prose(turn.text));
    if (isWanted(turn) && fields.mark?.trim()) markWords(text, fields.mark.trim().split(/\s+/));
    return h(
      `div.turn${turn.role === "user" ? ".asked" : ""}${isWanted(turn) ? ".cited.wanted" : ""}`,
      turnHeading(
        turn,
        button("Erase…", () => erase(turn, afterErasing(turn)), "quiet"),
      ),
      text,
      toolCalls(calls),
    );
  };
  const link = (label, href) => h("a.button", { href }, label);
  return [
    heading(
      prose(conversation.title),
      summary(conversation),
      conversation.subagent && conversation.host !== "git" && link("Its parent", address("conversation", conversation.id)),
      link("What was injected", address("activity", "injected", { conversation: conversation.id })),
    ),
    page > 1 ? pager(found, ["Earlier", "Later"]) : found.digest && digestCard(found),
    rows.length
      ? h("div.card.turns", found.opening.length > 0 && h("div.turn", toolCalls(found.opening)), rows.map(step))
      : pastTheEnd(),
    rows.length > 0 && pager(found, ["Earlier", "Later"]),
  ];
}
