// The newest memories, and search as you type.

import { button, write } from "../actions.js";
import { get } from "../api.js";
import { choosable } from "../choosing.js";
import { fill, h } from "../dom.js";
import { capital, count, day, words } from "../format.js";
import * as parts from "../parts.js";
import { changed, route } from "../routes.js";

const PAUSE_IN_TYPING = 120;
const STEP = 20;
const MOST_HITS = 200;
const FILTERS = ["kind", "host", "since", "until", "history", "learned"];
const SIGNALS = {
  words: "Shares its words",
  coverage: "Holds the rare words",
  phrases: "Same words side by side",
  vectors: "Close in meaning",
  neighbours: "Words nearby",
  neighbour_vectors: "Meaning nearby",
  surroundings: "Words in the work around it",
  exchange_coverage: "Words in its prompt and the answers",
  focus: "In a short conversation",
  conclusion: "A decision or a diagnosis",
  firsthand: "Not a retelling",
  exchange: "Answers a like question",
  conversation: "Words in its conversation",
  conversation_vectors: "Meaning of its conversation",
  title_and_files: "Title, tags or files match",
  length: "Long enough to tell",
  brevity: "Not overlong",
  substance: "Not narration",
  distinctness: "Unlike the average text",
  reranker: "The reranker's reading",
  standing: "Its age and source",
  heat: "Recent use",
};

function reasons({ signals, score }) {
  const shares = Object.entries(signals)
    .filter(([, share]) => Math.abs(share) >= 0.0005)
    .sort((a, b) => b[1] - a[1]);
  const largest = Math.max(...shares.map(([, share]) => Math.abs(share)));
  const line = ([name, share]) => [
    h("dt", SIGNALS[name] ?? capital(words(name))),
    h("dd", h(share < 0 ? "i.against" : "i", { style: { width: `${(100 * Math.abs(share)) / largest}%` } })),
    h("dd", `${share < 0 ? "−" : "+"}${Math.abs(share).toFixed(3)}`),
  ];
  return h("details.why", h("summary", `Score ${score.toFixed(2)}`), h("dl", shares.map(line)));
}

function hitRow({ hit, excerpt }) {
  const notes = parts.meta(
    hit.kind ? parts.marks(hit) : parts.badge("conversation"),
    hit.weak && parts.badge("weak match", "warn"),
    parts.whose(hit.project),
    `from ${parts.origin(hit.source)}`,
    day(hit.source.time),
    hit.folded > 0 && `${hit.folded} more like it`,
  );
  const text = h("p.text", parts.markdown(excerpt));
  return h("li.hit", h("a.row", { href: parts.addressOf(hit, excerpt) }, text, notes), reasons(hit));
}

async function hits({ q, finished, limit = STEP }, filters, widen) {
  const found = await get("search", { q, finished, limit, ...filters });
  if (!found.length) return parts.empty("Nothing found", "Try other words, fewer filters, or all projects.");
  const more = found.length >= limit && limit < MOST_HITS;
  return [
    h(
      "p.caption",
      { role: "status" },
      count(found.length, "result"),
      finished ? "" : ". Enter ranks them as an agent's search does.",
    ),
    parts.list(found.map(hitRow)),
    more &&
      h(
        "div.pager",
        button("Show more", () => widen({ limit: Number(limit) + STEP })),
      ),
  ];
}

async function newest({ page }, filters) {
  if (filters.kind === "turn") return parts.empty("Search the conversations", "Type a few words above.");
  const found = await get("memories", { page, ...filters, kind: filters.kind !== "memory" && filters.kind });
  if (found.rows.length) return [choosable(found.rows), parts.pager(found)];
  if (found.page > 1) return parts.pastTheEnd();
  if (Object.values(filters).some(Boolean)) return parts.empty("No memory fits", "Try fewer filters, or all projects.");
  const advice = "Run `afterword setup` to learn from your conversations, or write the first memory yourself.";
  return parts.empty(
    "Nothing is remembered yet",
    advice,
    button("Write the first one", () => write()),
  );
}

function filterBar(fields, update) {
  const onchange = ({ target }) => {
    const value = target.type === "checkbox" ? target.checked && "true" : target.value;
    update({ [target.name]: value, page: undefined, limit: undefined });
  };
  const kinds = [["", "Any kind"], ["memory", "Only memories"], ["turn", "Only conversations"], ...parts.kindOptions()];
  return h(
    "div.filters",
    { onchange },
    parts.select({ name: "kind", "aria-label": "Kind" }, kinds, fields.kind),
    parts.hostAndDays(fields),
    h("label", h("input", { type: "checkbox", name: "history", checked: Boolean(fields.history) }), "With history"),
    h("label", h("input", { type: "checkbox", name: "learned", checked: Boolean(fields.learned) }), "Learned automatically"),
  );
}

export async function render({ fields }, signal) {
  const results = h("div");
  let timer, asking, outdated;

  // One request at a time: keys that arrive meanwhile lead to one more, for whatever the box then holds.
  async function load() {
    outdated = asking;
    if (asking) return;
    asking = true;
    const now = route().fields;
    const filters = Object.fromEntries(FILTERS.map((name) => [name, now[name]]));
    results.ariaBusy = "true";
    fill(results, await (now.q?.trim() ? hits(now, filters, update) : newest(now, filters)).catch(parts.failure));
    results.ariaBusy = null;
    asking = false;
    if (outdated && !signal.aborted) await load();
  }

  function update(changes, delay = 0) {
    history.replaceState(null, "", changed(changes));
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || load(), delay);
  }

  const box = h("input.query", {
    type: "search",
    value: fields.q,
    placeholder: "Search memories and conversations",
    "aria-label": "Search",
    maxlength: 2000,
    oninput: () => update({ q: box.value, finished: undefined, page: undefined, limit: undefined }, PAUSE_IN_TYPING),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && box.value && update({ finished: "true" }),
  });
  box.setSelectionRange(box.value.length, box.value.length);
  await load();
  const add = button("Add a memory", () => write(), "primary");
  return [
    parts.heading("Memories", "What your agents know, and where it came from.", add),
    box,
    filterBar(fields, update),
    results,
  ];
}
