// The frame: navigation, the project, the theme, and showing the view that the address names.

import { get } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { empty, failure } from "./parts.js";
import { EVERY_PROJECT, address, context, go, route } from "./routes.js";

// Each entry of the menu: its view, its label and the path of its icon.
const MENU = [
  ["home", "Overview", "M4 11l8-7 8 7v9h-5v-6H9v6H4z"],
  ["search", "Memories", "M7 3.5h10v17l-5-4-5 4z"],
  ["conversations", "Conversations", "M4 5h16v11H10l-4 4v-4H4z"],
  ["conflicts", "Conflicts", "M12 21v-8L5 5m7 8 7-8M5 10V5h5m4 0h5v5"],
  ["guards", "Guards", "M12 3.5 5 6v6c0 4 3 7 7 8.5 4-1.5 7-4.5 7-8.5V6z"],
  ["activity", "Activity", "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M12 7.5V12l3 2"],
  ["graph", "Graph", "M4 4h5v5H4zm11 3h5v5h-5zM8 15h5v5H8zM9 7l6 2M7 9l2.5 6"],
  ["trends", "Trends", "M5 20v-7m7 7V4m7 16V9"],
  ["wiki", "Wiki", "M12 6.5C10 5 7 4.5 3.5 5v13.5c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5V20"],
  ["health", "Health", "M3 12h4l3-7 4 14 3-7h4"],
];
const UNDER = new Map([
  ["memory", "search"],
  ["conversation", "conversations"],
]);
const THEMES = ["system", "light", "dark"];
const CONTROLS = "main button, main select, main input";

const main = document.querySelector("main");
const projectMenu = document.getElementById("project");
const themeButton = document.getElementById("theme");
const conflictCount = h("span.count");
let showing = new AbortController();

function drawFrame({ view, chosen }) {
  const links = MENU.map(([name, label, icon]) => {
    const attributes = { href: address(name), "aria-current": name === (UNDER.get(view) ?? view) && "page" };
    const picture = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon }));
    return h("a", attributes, picture, label, name === "conflicts" && conflictCount);
  });
  fill(document.querySelector("#side nav"), links);
  const names = new Map([
    [context.here.project, context.here.name],
    ...context.projects.map((one) => [one.key, one.name]),
  ]);
  const label = (key, name) => ([...names.values()].filter((other) => other === name).length > 1 ? key : name);
  const options = [...names].map(([key, name]) => h("option", { value: key }, label(key, name)));
  fill(projectMenu, options, h("option", { value: EVERY_PROJECT }, "All projects"));
  projectMenu.value = chosen;
}

async function contentOf(now, signal) {
  if (!UNDER.has(now.view) && !MENU.some(([name]) => name === now.view)) {
    return empty("There is no such view", "Choose one from the menu.");
  }
  const { render } = await import(`./views/${now.view}.js`);
  return render(now, signal);
}

/** `inPlace` is after a change: the scroll position and the focused control stay. */
async function show(inPlace) {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const focused = [...document.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  main.ariaBusy = "true";
  let content;
  try {
    Object.assign(context, await get("context", { project: undefined }));
    drawFrame(route());
    content = await contentOf(route(), signal);
  } catch (error) {
    content = failure(error);
  }
  if (signal.aborted) return;
  main.dataset.view = route().view;
  fill(main, content);
  main.ariaBusy = null;
  document.title = [main.querySelector("h1")?.textContent, "Afterword"].filter(Boolean).join(" · ");
  if (inPlace) {
    document.querySelectorAll(CONTROLS)[focused]?.focus({ preventScroll: true });
  } else {
    scrollTo(0, history.state?.scrolled ?? 0);
    // The project menu keeps the focus, or its arrow keys would work only once.
    if (document.activeElement !== projectMenu) (main.querySelector(".query") ?? main).focus({ preventScroll: true });
    if (!history.state?.scrolled) {
      main.querySelector(".wanted")?.scrollIntoView({ block: "start" });
      main.querySelector(".wanted .best")?.scrollIntoView({ block: "center" });
    }
  }
  // The count is a hint: if the store cannot answer, the view has said so already.
  get("conflicts").then(
    ({ total }) => fill(conflictCount, total || null),
    () => fill(conflictCount),
  );
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = `Theme: ${theme}`;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  const rows = [...main.querySelectorAll("input[type=search]:not([list]), a.row")];
  const at = rows.indexOf(event.target);
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    if (route().view === "search") rows[0]?.focus();
    else go(address("search"));
  } else if (at >= 0 && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
    event.preventDefault();
    rows[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  }
}

projectMenu.addEventListener("change", () => {
  const { view, fields } = route();
  const kept = view === "search" ? { ...fields, page: undefined } : {};
  go(address(UNDER.get(view) ?? view, "", { ...kept, project: projectMenu.value }));
});
themeButton.addEventListener("click", () => {
  localStorage.theme = THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length];
  setTheme(localStorage.theme);
  dispatchEvent(new Event("themechange"));
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => dispatchEvent(new Event("themechange")));
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("keydown", onKey);
// The browser would restore the position on Back before the view has been drawn.
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scrolled: scrollY }, ""), { capture: true });
addEventListener("hashchange", () => show(false));
addEventListener("refresh", () => show(true));
setTheme(localStorage.theme ?? THEMES[0]);
show(false);
