// Numbers, times and names as people read them.

import { context } from "./routes.js";

const HOSTS = { claude: "Claude Code", codex: "Codex", gemini: "Gemini CLI", opencode: "OpenCode", copilot: "Copilot CLI" };

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const short = (id) => id.slice(0, 8);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => name.replace(/[_.]/g, " ");
/** A code span that the cut falls in is closed. */
export function cut(text, most) {
  if ([...text].length <= most) return text;
  const start = [...text].slice(0, most - 1).join("");
  return `${start}…${start.split("`").length % 2 ? "" : "`"}`;
}
export const quoted = (text) => `“${cut(text.replaceAll("`", ""), 60)}”`;
export const hostName = (host) => (Object.hasOwn(HOSTS, host) ? HOSTS[host] : host);
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

export const day = (time) => (time ? new Date(time).toLocaleDateString([], { dateStyle: "medium" }) : "undated");
export const clock = (time) => (time ? new Date(time).toLocaleTimeString([], { timeStyle: "short" }) : "");
export const moment = (time) => (time ? `${day(time)}, ${clock(time)}` : "undated");

export function projectName(key) {
  if (!key) return "every project";
  if (key === context.here.project) return context.here.name;
  return context.projects.find((project) => project.key === key)?.name ?? key;
}
