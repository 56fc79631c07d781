// One conversation, a page at a time. Given a turn's id, it opens at that turn.

import { button, erase } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, cut } from "../format.js";
import { badge, heading, markdown, pager, prose, turnHeading } from "../parts.js";
import { address } from "../routes.js";
import { summary } from "./conversations.js";

function toolCalls(calls, tools) {
  const total = Object.values(tools).reduce((sum, uses) => sum + uses, 0);
  const call = ({ id, name, summary: what, file, failed }) =>
    h(
      "li",
      h("strong", name),
      h("code", cut(what || file || "", 300)),
      failed && badge("failed", "bad"),
      button("Erase call…", () => erase({ id }, location.hash), "quiet"),
    );
  const rest = total > calls.length && h("li", `and ${total - calls.length} more`);
  const title = `${count(total, "tool call")}: ${Object.keys(tools).join(", ")}`;
  return total > 0 && h("details.calls", h("summary", title), h("ul", calls.map(call), rest));
}

export async function render({ id, fields }) {
  const found = await get("conversation", { id, page: fields.page });
  const { conversation } = found;
  const afterErasing = conversation.turns > 1 ? address("conversation", conversation.id) : address("conversations");
  const isWanted = (turn) => !conversation.id.startsWith(id) && turn.id.startsWith(id);
  const step = ({ turn, markdown: tree, calls, tools }) =>
    h(
      `div.turn${turn.role === "user" ? ".asked" : ""}${isWanted(turn) ? ".cited.wanted" : ""}`,
      turnHeading(
        turn,
        button("Erase…", () => erase(turn, afterErasing), "quiet"),
      ),
      tree ? h("div.markdown", markdown(tree)) : h("p.text", prose(turn.text)),
      toolCalls(calls, tools),
    );
  const injected = address("activity", "injected", { conversation: conversation.id });
  return [
    heading(prose(conversation.title), summary(conversation), h("a.button", { href: injected }, "What was injected")),
    found.page > 1 && pager(found, ["Earlier", "Later"]),
    h("div.card.turns", found.rows.map(step)),
    pager(found, ["Earlier", "Later"]),
  ];
}
