// Asking the server for a piece of a page.

import { highlight } from "./sql.js";

export const LOGGED_OUT = "You are logged out. Log in again in another tab, then try again here.";

const newest = new WeakMap();

export async function ask(url, output, body) {
  const ticket = Symbol();
  newest.set(output, ticket);
  output.ariaBusy = "true";
  const html = await fetchPart(url, body).catch((error) => error);
  if (newest.get(output) !== ticket) return;
  output.ariaBusy = "false";
  if (html instanceof Error) {
    const notice = Object.assign(document.createElement("p"), { className: "notice bad" });
    notice.textContent = html.message;
    output.replaceChildren(notice);
    return;
  }
  // The server's templates have escaped all that users wrote.
  output.innerHTML = html;
  output.querySelectorAll(".sql code").forEach((code) => highlight(code));
}

async function fetchPart(url, body) {
  const response = await fetch(url, body && { method: "POST", body });
  if (response.redirected) throw new Error(LOGGED_OUT);
  if (response.status === 503) throw new Error(await response.text());
  if (!response.ok) throw new Error(`The server answered ${response.status}. Try again.`);
  return response.text();
}

export function query(url, output, form, sql, kind = "") {
  const body = new FormData();
  body.set("sql", sql);
  body.set("kind", kind);
  for (const name of ["csrfmiddlewaretoken", "clock", "timeout_s"]) {
    body.set(name, form.elements[name]?.value ?? "");
  }
  return ask(url, output, body);
}
