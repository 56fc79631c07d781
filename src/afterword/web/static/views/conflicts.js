// Memories that disagree, side by side.

import { button, change } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { empty, heading, marks, meta, origin, pager, whose } from "../parts.js";
import { address } from "../routes.js";

const pieces = (text) => text.split(/([\p{L}\p{N}]+(?:\.\p{N}+)*)/u);

/** The text, with the words marked that some other side lacks. Texts that share little are left plain. */
function differences(text, rivals) {
  const theirs = rivals.map((rival) => new Set(pieces(rival.toLowerCase())));
  const own = pieces(text);
  const differs = own.map((piece, at) => at % 2 === 1 && theirs.some((known) => !known.has(piece.toLowerCase())));
  const alike = differs.filter(Boolean).length <= own.length / 4;
  return own.map((piece, at) => (alike && differs[at] ? h("mark", piece) : piece));
}

export function sides(all) {
  const resolve = (side, keepBoth, done) => () =>
    change("resolve", { id: side.memories[0].id, keep_both: keepBoth }, done);
  const card = (side) => {
    const rivals = all.filter((other) => other !== side).map((other) => other.memories[0].text);
    const said = (memory) => [
      h("a.text", { href: address("memory", memory.id) }, differences(memory.text, rivals)),
      meta(
        marks({ ...memory, conflicts: [] }),
        whose(memory.project),
        `from ${origin(memory.source)}`,
        moment(memory.source.time ?? memory.created),
      ),
    ];
    const keep = button("Keep this one", resolve(side, false, "Resolved. What it replaced stays in its history."));
    return h("div.side", side.value && h("strong", side.value), side.memories.map(said), keep);
  };
  const label = all.length > 2 ? "All are true" : "Both are true";
  return h(
    "div.card.conflict",
    h("div.sides", all.map(card)),
    h("div.neither", button(label, resolve(all[0], true, "All are kept."), "quiet")),
  );
}

export async function render({ fields }) {
  const found = await get("conflicts", { page: fields.page });
  return [
    heading("Conflicts", "When memories disagree, agents see both until you choose."),
    !found.total && empty("Nothing is in dispute", "When a new memory contradicts an old one, both will appear here."),
    found.rows.map((conflict) => h("section", conflict.key && h("h2", conflict.key), sides(conflict.sides))),
    pager(found),
  ];
}
