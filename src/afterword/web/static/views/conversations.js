// The archive, most recently active first, or by how well it fits a search.

import { get } from "../api.js";
import { h } from "../dom.js";
import { count, cut, hostName, moment } from "../format.js";
import * as parts from "../parts.js";
import { address, changed, go } from "../routes.js";

const { badge, meta, prose, whose } = parts;
const FILTERS = ["q", "branch", "file", "host", "since", "until"];

export const summary = (found) =>
  meta(
    badge(hostName(found.host)),
    found.subagent && badge("subagent"),
    found.branch && badge(found.branch, "good"),
    whose(found.project),
    moment(found.updated),
    count(found.turns, "turn"),
    found.injected_tokens > 0 && `${count(found.injected_tokens, "token")} injected`,
  );

function filterBar(fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(changed({ ...Object.fromEntries(new FormData(event.target)), page: undefined }));
  };
  const box = (name, label, look = "") =>
    h(`input${look}`, { type: "search", name, value: fields[name], placeholder: label, "aria-label": label, maxlength: 2000 });
  return h(
    "form.filters.finding",
    { onsubmit },
    box("q", "What was said", ".wide"),
    box("branch", "Branch"),
    box("file", "File"),
    parts.hostAndDays(fields),
    h("button.plain", "Find"),
  );
}

function rows(found, isFiltered) {
  const row = (one, at) => {
    const match = found.matches?.[at];
    const href = match ? parts.addressOf({ id: match.turn }, match.excerpt) : address("conversation", one.id);
    const about = match ? parts.markdown(match.excerpt) : prose(cut(one.outcome, 200));
    return h("li", h("a.row", { href }, h("p.text", h("strong", prose(one.title))), h("p.text", about), summary(one)));
  };
  if (found.rows.length) return [parts.list(found.rows.map(row)), parts.pager(found)];
  if (found.page > 1) return parts.pastTheEnd();
  if (isFiltered) return parts.empty("No conversation fits", "Try other words, fewer filters, or all projects.");
  const advice = "Run `afterword setup` to import past ones and follow new ones, or `afterword ingest PATH`.";
  return parts.empty("No conversations yet", advice);
}

export async function render({ fields }) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, fields[name]]));
  const show = (found) => rows(found, Object.values(filters).some(Boolean));
  return [
    parts.heading("Conversations", "Kept here, even after the agent has deleted its own transcripts."),
    filterBar(fields),
    await get("conversations", { page: fields.page, ...filters }).then(show, parts.failure),
  ];
}
