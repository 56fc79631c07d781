// What `status` and `doctor` know, and the off switches.

import { button, change } from "../actions.js";
import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, count, megabytes, moment, number } from "../format.js";
import { badge, facts, failure, heading, list, meta, prose, section, tiles } from "../parts.js";
import { EVERY_PROJECT } from "../routes.js";

const POLL = 3000;
const TONES = { ok: "good", warning: "warn", fault: "bad" };
const SWITCHES = {
  capture: ["Capture", "Archive conversations and learn from them."],
  inject: ["Inject", "Hand memories to agents when they matter."],
};

function importing({ passages, unembedded, jobs, worker }) {
  const files = (jobs.read ?? 0) + (jobs.backfill ?? 0);
  if (!files && !unembedded) return null;
  const lines = [
    files > 0 && `${count(files, "transcript")} still to read.`,
    unembedded > 0 &&
      `${number(passages - unembedded)} of ${count(passages, "passage")} embedded. Words find the rest already.`,
    worker === null && "The worker is not running: `afterword worker wait` goes on with it.",
  ];
  const bar = h("progress", {
    max: passages || 1,
    value: unembedded > 0 && passages - unembedded,
    "aria-label": "Import",
  });
  return section("Import", h("div.card.padded", bar, h("p", prose(lines.filter(Boolean).join(" ")))));
}

const figures = (status) => [
  tiles({
    Memories: number(status.memories.active ?? 0),
    Conversations: number(status.conversations),
    Turns: number(status.turns),
    "Tokens injected in 7 days": number(status.injected.tokens),
  }),
  importing(status),
];

function state(status) {
  const model = ({ name, state: readiness, problem }) =>
    [name, readiness !== "ready" && readiness, problem].filter(Boolean).join(": ");
  const jobs = Object.entries(status.jobs)
    .map(([kind, waiting]) => `${waiting} ${kind}`)
    .join(", ");
  const target = ({ address, last_success: last, waiting, error }) =>
    h(
      "div",
      `${address}: ${error ?? (last ? `synced ${moment(last)}` : "not synced yet")}, ${count(waiting, "event")} waiting`,
    );
  return facts({
    Search: capital(status.search),
    Embedder: model(status.embedder),
    Reranker: model(status.reranker),
    Worker: `${status.worker === null ? "Not running; it starts when needed" : "Running"}${jobs && `. Jobs: ${jobs}`}`,
    "Last capture": status.last_capture ? moment(status.last_capture) : "None yet",
    Sync: status.sync.length ? status.sync.map(target) : "No target",
    Disk: Object.entries(status.disk)
      .map(([name, bytes]) => `${name} ${megabytes(bytes)}`)
      .join(", "),
    Home: h("code", status.home),
    Version: status.version,
  });
}

function switchRow(what, { status, excluded: { [what]: excluded }, by_path: offByPath }, inOneProject) {
  const [name, about] = SWITCHES[what];
  const toggle = (place, on, onlyHere) => {
    const flip = () =>
      change("switch", { what, on: !on, only_here: onlyHere }, `${name} is ${on ? "off" : "on"} ${place}.`);
    const attributes = { role: "switch", "aria-checked": String(on), "aria-label": `${name} ${place}` };
    return button(capital(place), flip, "switch", { ...attributes, disabled: onlyHere && (!status[what] || offByPath.includes(what)) });
  };
  const { key, name: project } = status.project;
  const others = excluded.filter((place) => !inOneProject || place !== key);
  return h(
    "li.event",
    h("strong", name),
    h("div", about, others.length > 0 && meta(`Off for ${others.join(", ")}`)),
    h(
      "div.buttons",
      inOneProject && toggle(`in ${project}`, status[what] && !excluded.includes(key) && !offByPath.includes(what), true),
      toggle("everywhere", status[what], false),
    ),
  );
}

const checkRow = ({ name, state: result, detail, fix }) =>
  h(
    "li.event",
    h("div", badge(result, TONES[result])),
    h("div", h("strong", name), " ", prose(detail), fix && meta(h("span", prose(fix)))),
  );

export async function render({ chosen }, signal) {
  let last = await get("status");
  const { status } = last;
  const switchRows = (now) => list(Object.keys(SWITCHES).map((what) => switchRow(what, now, chosen !== EVERY_PROJECT)));
  const positions = (now) => JSON.stringify([now.status.capture, now.status.inject, now.excluded]);
  const switches = h("div", switchRows(last));
  const top = h("div", figures(status));
  const details = h("div.card.padded", state(status));
  const checks = h("div");

  async function examine() {
    fill(checks, h("p.caption", "Trying the store, the models and each host…"));
    fill(checks, await post("doctor").then((found) => list(found.map(checkRow)), failure));
  }

  async function follow() {
    if (signal.aborted) return;
    try {
      if (!document.hidden) {
        const now = await get("status");
        fill(top, figures(now.status));
        fill(details, state(now.status));
        // Only on a change, so that a switch keeps the focus.
        if (positions(now) !== positions(last)) fill(switches, switchRows(now));
        last = now;
      }
    } catch (error) {
      fill(top, failure(error));
    }
    setTimeout(follow, POLL);
  }

  examine();
  setTimeout(follow, POLL);
  return [
    heading("Health", "The figures are for all projects together.", button("Check again", examine)),
    top,
    section("Switches", switches),
    section("Checks", checks),
    section("Status", details),
  ];
}
