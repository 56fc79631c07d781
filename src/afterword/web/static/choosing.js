// A list of memories to keep, edit or drop, one at a time or many at once.

import { button, isEditable, notify, write } from "./actions.js";
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { count, quoted } from "./format.js";
import { list, row } from "./parts.js";
import { refresh } from "./routes.js";

/** `act` changes one memory, and gives the function that takes that back. What was done before an error can be undone too. */
async function forEach(memories, done, act) {
  const reversals = [];
  let problem = "";
  try {
    for (const { id } of memories) reversals.unshift(await act(id));
  } catch (error) {
    if (!reversals.length) throw error;
    problem = ` ${error.message}`;
  }
  const what = memories.length === 1 ? quoted(memories[0].text) : count(reversals.length, "memory", "memories");
  notify(`${done} ${what}.${problem}`, async () => {
    for (const reverse of reversals) await reverse();
  });
  refresh();
}

const keep = (memories) =>
  forEach(memories, "Kept", async (id) => {
    await post("keep", { id });
    return () => post("keep", { id, undo: true });
  });

const drop = (memories) =>
  forEach(memories, "Dropped", async (id) => {
    const { undo } = await post("forget", { id });
    return () => undo && post("undo", { id: undo });
  });

/** `areNew` is for lessons that wait for a review, which can also be kept. */
export function choosable(memories, areNew) {
  const boxes = new Map();
  const bulk = h("div.buttons");
  const choices = (chosen, what = "") => [
    areNew && button(`Keep${what}`, () => keep(chosen), "quiet"),
    !what && isEditable(chosen[0]) && button("Edit", () => write(chosen[0], true), "quiet"),
    button(`Drop${what}`, () => drop(chosen), "quiet"),
  ];
  const onchange = () => {
    const chosen = [...boxes.keys()].filter((memory) => boxes.get(memory).checked);
    fill(bulk, chosen.length > 0 && choices(chosen, ` ${chosen.length}`));
  };
  const line = (memory) => {
    const item = row(memory, memory.repeats.length > 0 && `came up ${count(memory.repeats.length + 1, "time")}`);
    if (memory.status !== "active") return item;
    boxes.set(memory, h("input", { type: "checkbox", "aria-label": "Choose", onchange }));
    item.className = "choosable";
    item.prepend(boxes.get(memory));
    item.append(h("div.buttons", choices([memory])));
    return item;
  };
  const chooseAll = ({ target }) => {
    for (const box of boxes.values()) box.checked = target.checked;
    onchange();
  };
  const all = h("label", h("input", { type: "checkbox", onchange: chooseAll }), " Select all");
  return [h("div.bulk", all, bulk), list(memories.map(line))];
}
