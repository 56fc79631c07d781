// The project's wiki.

import { button, notify } from "../actions.js";
import { get, post } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { empty, heading, markdown, projectChoice } from "../parts.js";
import { EVERY_PROJECT, address, refresh } from "../routes.js";

/** A citation reads: memory `ab12cd34`. */
function linkCitations(article) {
  for (const code of article.querySelectorAll("code:not(a code)")) {
    const cited = code.previousSibling?.nodeValue?.match(/\b(memory|turn) $/);
    if (cited && /^[0-9a-f]{8}$/.test(code.textContent)) {
      const href = address(cited[1] === "turn" ? "conversation" : "memory", code.textContent);
      code.replaceWith(h("a.citation", { href }, code.textContent));
    }
  }
  return article;
}

async function bringUpToDate() {
  const { articles, logs, written, problems } = await post("compile_wiki");
  const idle = articles || logs ? "Nothing had changed." : "There is nothing to write about yet.";
  notify([written.length ? `Wrote ${count(written.length, "page")}.` : !problems.length && idle, ...problems].filter(Boolean).join(" "));
  refresh();
}

export async function render({ id, chosen }) {
  if (chosen === EVERY_PROJECT) return projectChoice("Wiki");
  const page = await get("wiki", { slug: id });
  const compile = (label, look) => button(label, bringUpToDate, look);
  if (!page) {
    const advice = "It sets out what is known of this project as linked pages, each with its sources.";
    return [heading("Wiki"), empty("There is no wiki yet", advice, compile("Write the wiki", "primary"))];
  }
  const crumbs = h("h1.crumbs", h("a", { href: address("wiki") }, "Wiki"), ` / ${page.slug}`);
  return [
    h("div.heading", crumbs, h("div.buttons", compile("Bring up to date"))),
    linkCitations(h("article.card.markdown.page", markdown(page.markdown))),
  ];
}
