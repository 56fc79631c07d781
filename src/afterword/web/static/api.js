// Asking the server. An error's message is written for people, so it is shown as it is.

import { route } from "./routes.js";

const token = new URLSearchParams(location.search).get("token");

async function ask(name, fields, options) {
  const given = Object.entries({ token, project: route().project, ...fields }).filter(([, value]) => value);
  const response = await fetch(`/api/${name}?${new URLSearchParams(given)}`, options).catch(() => {
    throw new Error("The server has stopped. Run `afterword ui` again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const get = (name, fields) => ask(name, fields);

export const post = (name, body = {}, project = route().project) =>
  ask(
    name,
    { project },
    { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) },
  );
