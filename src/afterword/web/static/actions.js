// Doing something, and saying what came of it.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { failure, kindOptions, prose, select } from "./parts.js";
import { EVERY_PROJECT, address, context, go, refresh, route } from "./routes.js";

const NOTICE_LASTS = 12_000;
let fading;

/** `undo` is the event that the notice offers to reverse, or a function that does it. `back` is the address to show after that. */
export function notify(text, undo, back) {
  const notice = document.getElementById("notice");
  const reverse = async () => {
    await (undo.call ? undo() : post("undo", { id: undo }));
    notify("Undone.");
    go(back ?? location.hash);
  };
  fill(notice, h("div", h("span", prose(text)), undo && button("Undo", reverse)));
  clearTimeout(fading);
  fading = setTimeout(() => fill(notice), NOTICE_LASTS);
}

/** A button that ignores further clicks while it works, and shows any error. */
export function button(label, work, look = "plain", attributes = {}) {
  const onclick = async ({ currentTarget: pressed, detail: clicks }) => {
    // The second click of a double click may land on another row, since the list has moved by then.
    if (pressed.ariaBusy || clicks > 1) return;
    pressed.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      notify(error.message);
    } finally {
      pressed.ariaBusy = null;
    }
  };
  return h(`button.${look}`, { type: "button", onclick, ...attributes }, label);
}

/** Make one change, say so, and show the view afresh. */
export async function change(name, body, done) {
  const answer = await post(name, body);
  notify(done, answer?.undo);
  refresh();
}

/** A modal form. It stays open, with what was typed, until `submit` has succeeded. */
export function dialog(title, content, label, submit, look = "primary") {
  const problem = h("div");
  const confirm = h(`button.${look}`, label);
  const cancel = h("button", { type: "button", autofocus: look === "danger", onclick: () => box.close() }, "Cancel");
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      box.close();
    } catch (error) {
      fill(problem, failure(error));
    }
    confirm.disabled = false;
  };
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && confirm.click();
  const form = h("form", { onsubmit, onkeydown }, h("h2", title), content, problem, h("div.buttons", cancel, confirm));
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  // It is about what the page showed when it was opened.
  addEventListener("hashchange", () => box.close(), { once: true });
  document.body.append(box);
  box.showModal();
}

export const field = (label, control, hint) =>
  h("label.field", h("span", label, hint && h("small", hint)), control);
export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function placeField() {
  const own = context.projects.filter(({ key }) => key !== context.here.project).map(({ key, name }) => [key, name]);
  const places = [["", context.here.name], ...own, [EVERY_PROJECT, "Every project"]];
  return field("Applies to", select({ name: "place" }, places, route().project ?? ""));
}

export const isEditable = ({ kind, status }) => status === "active" && kind !== "prediction" && kind !== "outcome";

/** Add a memory, or edit the one given. Unless it is to `stay`, the page then shows that memory. */
export function write(old, stay) {
  const content = [
    field("Text", h("textarea", { name: "text", rows: 5, required: true, autofocus: true }, old?.text)),
    h("div.pair", field("Kind", select({ name: "kind" }, kindOptions(), old?.kind ?? "fact")), !old && placeField()),
    field(
      "Cues",
      h("textarea", { name: "cues", rows: 3 }, old?.cues.join("\n")),
      "When does it matter? One phrase a line.",
    ),
    field("Tags", h("textarea", { name: "tags", rows: 2 }, old?.tags.join("\n")), "One a line."),
  ];
  dialog(old ? "Edit the memory" : "Add a memory", content, "Save", async ({ text, kind, cues, tags, place }) => {
    const given = { text, kind, cues: lines(cues), tags: lines(tags) };
    const { saved, undo } = await (old
      ? post("edit", { id: old.id, ...given })
      : post("remember", { ...given, everywhere: place === EVERY_PROJECT }, place));
    const said = { created: "Saved.", duplicate: "That was already known.", superseded: "Saved as a new version." };
    notify(said[saved.outcome], undo, location.hash);
    go(stay ? location.hash : address("memory", saved.id));
  });
}

const MOST_LISTED = 200;

/** Show the plan for erasing a memory, a turn or a tool call, and carry out that plan on a yes. */
export async function erase(found, afterwards) {
  const also = new Map();
  const body = h("div.erasing");
  const request = () => ({ id: found.id, also: [...also.keys()] });
  let plan;
  const describe = ({ type, reason, text }) => h("span", h("strong", type), ` (${reason}): `, prose(text));
  const list = (title, rows, row) =>
    rows.length > 0 && [
      h("h3", title),
      h("ul", rows.slice(0, MOST_LISTED).map((one) => h("li", row(one)))),
      rows.length > MOST_LISTED && h("p", `And ${rows.length - MOST_LISTED} more.`),
    ];
  const choice = (one) => {
    const onchange = ({ target }) => {
      if (target.checked) also.set(one.id, one);
      else also.delete(one.id);
      show().catch((error) => fill(body, failure(error)));
    };
    return h("label", h("input", { type: "checkbox", checked: also.has(one.id), onchange }), " ", describe(one));
  };
  const show = async () => {
    plan = await post("erase", request());
    const cleared = Object.entries(plan.cleared).map(([kind, times]) => `${kind} ×${times}`);
    fill(
      body,
      list("Erased whole", plan.erased, describe),
      list("Losing a passage", plan.changed, describe),
      cleared.length > 0 && h("p", `Also cleared: ${cleared.join(", ")}.`),
      list("Backups deleted and wikis written again", plan.files, (file) => h("code", file)),
      list("These look alike. Tick one to erase it too", [...also.values(), ...plan.look_alikes], choice),
      plan.warnings.map((warning) => h("p", prose(warning))),
    );
  };
  await show();
  const submit = async () => {
    try {
      const { warnings } = await post("erase", { ...request(), confirmed: true, expect: plan.plan });
      notify(["Erased.", ...warnings].join(" "));
      go(afterwards);
    } catch (error) {
      // The plan on show may no longer hold, so the dialog closes.
      notify(error.message);
    }
  };
  const what = found.kind ? "memory" : found.role ? "turn" : "tool call";
  dialog(`Erase this ${what}?`, [body, h("p", h("strong", "This cannot be undone."))], "Erase for good", submit, "danger");
}
