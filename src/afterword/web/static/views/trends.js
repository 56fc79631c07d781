// Memories and tokens over time, and how predictions held up.

import "../vendor/chart.min.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { badge, empty, heading, list, meta, row, section } from "../parts.js";

const DAY = 86_400_000;
const MOST_BARS = 92;
const FEWEST_BARS = 7;
const VERDICTS = {
  anecdotal: ["too few to tell", "plain"],
  measurable: ["not calibrated", "warn"],
  calibrated: ["calibrated", "good"],
};

/** A canvas cannot read the style sheet's colours by name. */
function colour(name) {
  const probe = document.body.appendChild(h("i", { style: { color: `var(--${name})` } }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** `describe` gives the chart's type, data and axes, and is asked again when the theme changes. */
function chart(label, signal, describe) {
  const canvas = h("canvas", { role: "img", "aria-label": label });
  const frame = h("div.chart", canvas);
  let drawn;
  const draw = () => {
    drawn?.destroy();
    Object.assign(Chart.defaults, { color: colour("faint"), borderColor: colour("line") });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const { scales, ...content } = describe();
    const interaction = { mode: content.type === "scatter" ? "nearest" : "index", intersect: false };
    const plugins = { legend: { display: false }, tooltip: { displayColors: false } };
    drawn = new Chart(canvas, {
      ...content,
      options: { scales, plugins, interaction, animation: false, maintainAspectRatio: false },
    });
  };
  draw();
  addEventListener("themechange", draw, { signal });
  signal.addEventListener("abort", () => drawn.destroy());
  return frame;
}

/** Even periods from the first day to the last, with the quiet ones too. */
function periods(days) {
  const last = Date.parse(days.at(-1).day);
  const span = Math.max(FEWEST_BARS, (last - Date.parse(days[0].day)) / DAY + 1);
  const length = span <= MOST_BARS ? 1 : 7 * Math.ceil(span / 7 / MOST_BARS);
  const first = last - (span - 1) * DAY;
  const style = { timeZone: "UTC", month: "short", day: "numeric", year: span > 365 ? "numeric" : undefined };
  const labels = Array.from({ length: Math.ceil(span / length) }, (_, at) =>
    new Date(first + at * length * DAY).toLocaleDateString([], style),
  );
  const sums = (name) => {
    const found = labels.map(() => 0);
    for (const one of days) found[Math.floor((Date.parse(one.day) - first) / DAY / length)] += one[name];
    return found;
  };
  return { labels, sums, unit: length === 1 ? "day" : length === 7 ? "week" : `${length} days` };
}

function overTime(title, about, type, labels, data, signal) {
  const describe = () => {
    const look =
      type === "line"
        ? { borderColor: colour("accent"), backgroundColor: colour("wash"), borderWidth: 2, pointRadius: 0, fill: true }
        : { backgroundColor: colour("accent"), borderRadius: 2, maxBarThickness: 28 };
    const x = { grid: { display: false }, ticks: { maxTicksLimit: 6, maxRotation: 0 } };
    const y = {
      beginAtZero: true,
      suggestedMax: 4,
      border: { display: false },
      ticks: { maxTicksLimit: 5, precision: 0 },
    };
    return { type, data: { labels, datasets: [{ data, ...look }] }, scales: { x, y } };
  };
  return h("figure.card", h("figcaption", h("h2", title), meta(about)), chart(`${title}: ${about}`, signal, describe));
}

function history(days, signal) {
  const { labels, sums, unit } = periods(days);
  const total = (name) => days.reduce((sum, one) => sum + one[name], 0);
  const bars = (title, name) =>
    overTime(title, `${number(total(name))} in all, by ${unit}`, "bar", labels, sums(name), signal);
  let known = 0;
  const growth = sums("memories").map((added) => (known += added));
  return [
    overTime("Memories", `${number(known)} active, by the date of their source`, "line", labels, growth, signal),
    h("div.figures", bars("Conversations", "conversations"), bars("Tokens injected", "injected_tokens")),
  ];
}

function calibrationPlot(group, signal) {
  const bins = group.bins.filter((bin) => bin.n);
  const axis = (text) => ({
    min: 0,
    max: 1,
    title: { display: true, text },
    ticks: { stepSize: 0.25, callback: (share) => `${100 * share}%` },
  });
  const describe = () => {
    const ideal = {
      data: [
        { x: 0, y: 0 },
        { x: 1, y: 1 },
      ],
      borderColor: colour("faint"),
      borderDash: [4, 4],
      borderWidth: 1,
      pointRadius: 0,
    };
    const seen = {
      data: bins.map((bin) => ({ x: bin.predicted, y: bin.observed })),
      pointRadius: bins.map((bin) => 3 + 7 * Math.sqrt(bin.n / group.n)),
      borderColor: colour("accent"),
      backgroundColor: colour("accent"),
      borderWidth: 2,
      clip: false,
    };
    const datasets = [seen, ideal].map((one) => ({ ...one, showLine: true }));
    return { type: "scatter", data: { datasets }, scales: { x: axis("Predicted"), y: axis("Came true") } };
  };
  const scores = [count(group.n, "outcome"), group.brier !== null && `Brier score ${group.brier.toFixed(3)}`];
  const title = `${group.family}, by ${group.source}`;
  const caption = h("figcaption", h("h2", title), meta(badge(...VERDICTS[group.verdict]), scores));
  return h("figure.card", caption, chart(`Calibration of ${title}`, signal, describe));
}

export async function render(_, signal) {
  const { days, calibration } = await get("trends");
  const scored = calibration.groups.filter((group) => group.bins.some((bin) => bin.n));
  const plots = scored.length
    ? [
        h("p.caption", "On the dashed line, things come true as often as predicted."),
        h(
          "div.figures",
          scored.map((one) => calibrationPlot(one, signal)),
        ),
      ]
    : empty(
        "No prediction has an outcome",
        "Record a forecast with `afterword predict`, and how it went with `afterword outcome`.",
      );
  return [
    heading("Trends", "How memory has grown, and what it has cost."),
    days.length
      ? history(days, signal)
      : empty("Nothing to draw yet", "Run `afterword setup` to import past conversations."),
    section("Calibration", plots),
    calibration.due.length > 0 &&
      section("Waiting for an outcome", list(calibration.due.slice(0, 20).map((memory) => row(memory)))),
  ];
}
