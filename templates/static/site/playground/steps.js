// Drawing one step. Whatever the API sends is written as text, never as HTML.

import { evidence } from "./api.js";

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (number) => number.toFixed(3).replace("-", "−");
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function fillTable(table, { columns, rows }) {
  const head = table.tHead.insertRow();
  for (const name of columns) head.append(element("th", name));
  for (const row of rows) {
    const line = table.tBodies[0].insertRow();
    for (const value of row) {
      const textContent = value?.number ?? value ?? "NULL";
      Object.assign(line.insertCell(), { textContent, className: value === null ? "null" : "" });
    }
  }
}

// On request only: it gives the gold away, and a counterexample counts against the rate limit.
function offerEvidence(why, episodeId, number) {
  const [button, place] = why.children;
  button.addEventListener("click", async () => {
    button.disabled = true;
    place.replaceChildren(Object.assign(element("p", "Looking…"), { className: "note busy" }));
    try {
      const { html, isComplete } = await evidence(episodeId, number);
      place.innerHTML = html;
      button.hidden = isComplete;
    } catch (error) {
      place.replaceChildren(Object.assign(element("p", error.message), { className: "notice bad" }));
    }
    button.disabled = false;
  });
}

export function drawStep({ action, reply }, number, hasPublicGolds) {
  const step = document.getElementById("step").content.firstElementChild.cloneNode(true);
  const write = (selector, text) => (step.querySelector(selector).textContent = text);
  const { observation } = reply;
  const { verdict, rows, rows_truncated, columns } = observation;
  write("h3", `Step ${number}`);
  write(".verdict", verdict?.replace("_", " ") ?? "explored");
  step.querySelector(".verdict").classList.add(verdict ?? "explored");
  write(".reward", verdict ? `reward ${rounded(observation.attempt_reward)}` : "");
  write("pre", action.sql_query);
  write(".feedback", observation.feedback);
  fillTable(step.querySelector("table"), observation);
  step.querySelector(".rows").hidden = !columns.length;
  const noun = verdict && observation.kind === "write" ? "change" : "row";
  step.querySelector(".rows").classList.toggle("changes", noun === "change");
  const listed = noun === "change" ? rows.filter(([, change]) => change !== "summary") : rows;
  if (columns.length) write(".note", (rows_truncated ? "The first " : "") + counted(listed.length, noun));
  for (const [name, value] of Object.entries(observation.reward_breakdown)) {
    const part = element("span", `${name.replaceAll("_", " ")} `);
    part.append(element("b", rounded(value)));
    step.querySelector(".parts").append(part);
  }
  const why = step.querySelector(".why");
  if (hasPublicGolds && verdict && verdict !== "correct") offerEvidence(why, reply.episode_id, number);
  else why.remove();
  return step;
}
