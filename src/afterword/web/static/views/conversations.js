// The archive, most recently active first.

import { get } from "../api.js";
import { h } from "../dom.js";
import { count, hostName, moment } from "../format.js";
import { badge, empty, heading, list, meta, pager, prose, whose } from "../parts.js";
import { address } from "../routes.js";

export const summary = (found) =>
  meta(
    badge(hostName(found.host)),
    found.subagent && badge("subagent"),
    whose(found.project),
    moment(found.updated),
    count(found.turns, "turn"),
    found.injected_tokens > 0 && `${count(found.injected_tokens, "token")} injected`,
  );

export async function render({ fields }) {
  const found = await get("conversations", { page: fields.page });
  const row = (one) =>
    h("li", h("a.row", { href: address("conversation", one.id) }, h("p.text", prose(one.title)), summary(one)));
  return [
    heading("Conversations", "Kept here, even after the agent has deleted its own transcripts."),
    found.rows.length
      ? list(found.rows.map(row))
      : empty(
          "No conversations yet",
          "Run `afterword setup` to import past ones and follow new ones, or `afterword ingest PATH`.",
        ),
    pager(found),
  ];
}
