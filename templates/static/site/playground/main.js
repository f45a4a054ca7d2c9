// The playground's page: its form, and what it shows of the episode.

import { Episode } from "./episode.js";
import { counted, drawStep } from "./steps.js";

const byId = (id) => document.getElementById(id);
const isSame = (a, b) => a?.sql_query.trim() === b.sql_query.trim() && a.explore === b.explore;

// A query of comments and semicolons alone is blank too.
const isBlank = (sql) => !sql.replace(/--.*|\/\*[^]*?(\*\/|$)|[\s;]/g, "");

class Playground {
  #form = byId("query");
  #sql = byId("sql");
  #episode;
  #hasPublicGolds;
  #isBusy = false;
  #isEdited = false;
  #retry = null;
  #otherTabs = new BroadcastChannel("playground");

  constructor({ dataset }) {
    this.#episode = new Episode(dataset);
    this.#hasPublicGolds = "publicGolds" in dataset;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit({ sql_query: this.#sql.value, explore: event.submitter?.name === "explore" });
    });
    this.#sql.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#form.requestSubmit();
    });
    this.#sql.addEventListener("input", () => {
      this.#isEdited = true;
      this.#episode.draft = this.#sql.value;
      this.#episode.save();
    });
    byId("retry").addEventListener("click", () => this.#retry());
    byId("restart").addEventListener("click", () => this.#reset());
    this.#otherTabs.addEventListener("message", ({ data }) => {
      if (data === this.#episode.begun?.episode_id) this.#catchUp();
    });
  }

  open() {
    if (!this.#episode.begun) return this.#reset();
    this.#showTask();
    this.#showProgress();
    if (this.#episode.pending) this.#submit(this.#episode.pending.action);
    else this.#catchUp();
  }

  async #catchUp() {
    // If the server cannot be reached, the next step says so.
    if (!(await this.#episode.catchUp().catch(() => false))) return;
    byId("steps").replaceChildren();
    this.#showProgress();
  }

  #reset() {
    this.#work("Starting…", async () => {
      await this.#episode.reset();
      this.#showTask();
    });
  }

  #submit(action) {
    const episode = this.#episode;
    if (this.#isBusy) return;
    if (isBlank(action.sql_query)) return this.#say("Write a query first. No attempt was spent.");
    // The second click of a double click may come after the first one's reply.
    if (!episode.pending && !this.#isEdited && isSame(episode.steps.at(-1)?.action, action)) {
      return this.#showNewestStep();
    }
    this.#isEdited = false;
    this.#work(action.explore ? "Running…" : "Grading…", async () => {
      const unanswered = episode.pending?.action;
      if (unanswered) await episode.retry();
      if (!isSame(unanswered, action) && !episode.latest.done) await episode.step(action);
    });
  }

  /** One request at a time. If it fails, "Try again" runs `task` again. */
  async #work(label, task) {
    if (this.#isBusy) return;
    this.#setBusy(label);
    byId("problem").hidden = true;
    const stepsBefore = this.#episode.steps.length;
    try {
      await task();
    } catch (error) {
      this.#retry = () => this.#work(label, task);
      this.#explain(error);
    }
    this.#setBusy(null);
    if (!this.#episode.begun) return;
    this.#showProgress();
    if (this.#episode.steps.length > stepsBefore) this.#showNewestStep();
    this.#otherTabs.postMessage(this.#episode.begun.episode_id);
    this.#catchUp();
  }

  #setBusy(label) {
    this.#isBusy = Boolean(label);
    Object.assign(byId("busy"), { textContent: label, hidden: !label });
    this.#form.setAttribute("aria-busy", this.#isBusy);
    // Not `disabled`, which would take the keyboard's focus away.
    for (const button of [...this.#form.querySelectorAll("button"), byId("restart")]) {
      button.setAttribute("aria-disabled", this.#isBusy);
    }
  }

  #explain({ status, message, isUnsure }) {
    if (status === 404 && this.#episode.begun) {
      const text = "This episode is gone, or belongs to an account that is no longer logged in.";
      this.#say(`${text} Start again, or:`, { canLogIn: true });
    } else {
      const advice = isUnsure && this.#episode.pending ? " Trying again counts it only once." : "";
      const canRetry = ![409, 413, 422].includes(status);
      this.#say(message + advice, { canRetry, canLogIn: status === 401 });
    }
  }

  #say(text, { canRetry = false, canLogIn = false } = {}) {
    byId("problem").firstElementChild.textContent = text;
    byId("retry").hidden = !canRetry;
    byId("log-in").hidden = !canLogIn;
    byId("problem").hidden = false;
    byId("problem").scrollIntoView({ block: "nearest" });
  }

  #showTask() {
    const { begun, draft } = this.#episode;
    const { schema, hint, broken_query, feedback } = begun.observation;
    byId("schema").textContent = schema ?? feedback;
    byId("hint").hidden = !hint;
    byId("hint").querySelector("p").textContent = hint;
    Object.assign(byId("broken"), { textContent: broken_query, hidden: !broken_query });
    this.#sql.value = draft ?? broken_query ?? "";
    this.#form.querySelector("fieldset").disabled = false;
    byId("transcript").href = `/episodes/${begun.episode_id}`;
    byId("episode").hidden = false;
    byId("steps").replaceChildren();
  }

  #showProgress() {
    const { latest, steps } = this.#episode;
    const { attempts_remaining, explorations_remaining, solved } = latest.observation;
    const left = [counted(attempts_remaining, "attempt"), counted(explorations_remaining, "exploration")];
    byId("budget").textContent = `${left.join(" and ")} left`;
    this.#form.elements.explore.disabled = !explorations_remaining;
    this.#form.hidden = latest.done;
    byId("ended").hidden = !latest.done;
    byId("ended").querySelector("strong").textContent = solved ? "Solved." : "No attempts are left.";
    for (const step of steps.slice(byId("steps").children.length)) {
      byId("steps").prepend(drawStep(step, this.#episode.numberOf(step), this.#hasPublicGolds));
    }
  }

  #showNewestStep() {
    if (this.#episode.latest.done) byId("ended").querySelector("a").focus({ preventScroll: true });
    const step = byId("steps").firstElementChild;
    // Its verdict must be in view. The feedback comes into view too, unless the query is long.
    step.querySelector(".feedback").scrollIntoView({ block: "nearest" });
    step.querySelector("header").scrollIntoView({ block: "nearest" });
  }
}

/** The picker never shows one task while another is played. */
function keepInStep(picker, playground) {
  // An arrow key changes a closed list at each press, so the keyboard chooses with Open.
  let isByKeyboard = false;
  picker.addEventListener("keydown", () => (isByKeyboard = true));
  picker.addEventListener("pointerdown", () => (isByKeyboard = false));
  picker.addEventListener("change", () => isByKeyboard || picker.requestSubmit());
  playground.addEventListener("focusin", () => picker.reset());
  // Going back restores the choice that led away.
  addEventListener("pageshow", () => picker.reset());
}

if (byId("playground")) {
  keepInStep(byId("task").form, byId("playground"));
  new Playground(byId("playground")).open();
}
