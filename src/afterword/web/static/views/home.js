// The first view: where the work stands, what was learned, and what the agents were told.

import { get } from "../api.js";
import { choosable } from "../choosing.js";
import { h } from "../dom.js";
import { count, cut, moment } from "../format.js";
import { badge, empty, heading, list, meta, projectChoice, prose, section } from "../parts.js";
import { EVERY_PROJECT, address } from "../routes.js";
import { givenRow } from "./activity.js";

const branchRow = ({ id, branch, title, outcome, open, fate, updated }) =>
  h(
    "li",
    h(
      "a.row",
      { href: address("conversation", id) },
      meta(branch && badge(branch, "good"), moment(updated), fate),
      h("p.text", h("strong", prose(title))),
      outcome && h("p.text", prose(cut(outcome, 260))),
      open.length > 0 && h("p.text.faint", "Open: ", prose(cut(open.join(" "), 200))),
    ),
  );

const onward = (label, href) => h("p.caption", h("a", { href }, label));

export async function render({ chosen }) {
  if (chosen === EVERY_PROJECT) return projectChoice("Overview");
  const { branches, lessons, unreviewed, given } = await get("home");
  const top = heading("Overview", "Where the work stands, what was learned, and what your agents were told.");
  if (!branches.length && !lessons.length && !given.length) {
    return [top, empty("Nothing has happened here yet", "Run `afterword setup`, then work with your agent as usual.")];
  }
  const rest = unreviewed - lessons.length;
  return [
    top,
    branches.length > 0 && section("Where each branch was left", list(branches.map(branchRow))),
    section(
      "Learned lately",
      h("p.caption", lessons.length ? "These are in use already. Drop any that is wrong." : "Nothing new to review."),
      lessons.length > 0 && choosable(lessons, true),
      rest > 0 && onward(`${count(rest, "more lesson")}`, address("search", "", { learned: "true" })),
    ),
    given.length > 0 &&
      section(
        "Given to your agents",
        list(given.map((row) => givenRow(row, moment(row.time)))),
        onward("All that was injected", address("activity", "injected")),
      ),
  ];
}
