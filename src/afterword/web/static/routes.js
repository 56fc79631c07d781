// Addresses: `#/view/id?field=value`. The chosen project travels with every link.

export const EVERY_PROJECT = "*";

/** The projects, the kinds of memory and the project that the server was started in, once they are loaded. */
export const context = {};

export function route() {
  const [, view, id, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)/);
  const fields = Object.fromEntries(new URLSearchParams(query));
  const elsewhere = context.here?.is_empty && context.projects.length;
  const chosen = fields.project ?? (elsewhere ? EVERY_PROJECT : context.here?.project);
  // The server's own project may not be in the store yet, so it is asked for by naming none.
  const project = chosen === context.here?.project ? undefined : chosen;
  return { view: view || "home", id: new URLSearchParams(`id=${id}`).get("id"), fields, chosen, project };
}

export function address(view, id = "", fields = {}) {
  const given = Object.entries({ project: route().fields.project, ...fields }).filter(([, value]) => value);
  const path = id ? `/${encodeURIComponent(id).replaceAll("%2F", "/")}` : "";
  return `#/${view}${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** This view's address with some fields changed. */
export function changed(fields) {
  const now = route();
  return address(now.view, now.id, { ...now.fields, ...fields });
}

export const refresh = () => dispatchEvent(new Event("refresh"));

export function go(hash) {
  if (hash === location.hash) refresh();
  else location.hash = hash;
}
