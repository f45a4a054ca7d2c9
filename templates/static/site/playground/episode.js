// One episode, kept in the tab's storage so that a reload loses nothing.

import { newRequestId, send, storedSteps } from "./api.js";

const PREFIX = "playground ";

export class Episode {
  /** The reply to the reset. */
  begun = null;
  /** Each is `{ action, reply }`. */
  steps = [];
  /** A step that has been sent, and whose reply has not been seen. */
  pending = null;
  /** What the query box holds, or null if nobody has typed in it. */
  draft = null;

  #task;
  #key;

  constructor({ suite, task, csrf }) {
    this.#task = { suite, task, csrf };
    this.#key = PREFIX + JSON.stringify([suite, task]);
    try {
      Object.assign(this, JSON.parse(sessionStorage.getItem(this.#key)));
    } catch {
      // The browser allows no storage. The episode then lasts as long as the page.
    }
  }

  get latest() {
    return this.steps.at(-1)?.reply ?? this.begun;
  }

  /** The server's number for a step. A duplicated tab may have taken steps that this one lacks. */
  numberOf({ reply }) {
    const left = ({ observation }) => observation.attempts_remaining + observation.explorations_remaining;
    return left(this.begun) - left(reply);
  }

  /** Takes in the steps that a duplicated tab took. Returns whether there were any. */
  async catchUp() {
    const { begun } = this;
    const stored = await storedSteps(begun.episode_id);
    if (begun !== this.begun || this.pending || stored.length <= this.steps.length) return false;
    let { attempts_remaining, explorations_remaining } = begun.observation;
    this.steps = stored.map((step) => {
      if (step.verdict) attempts_remaining--;
      else explorations_remaining--;
      const solved = step.verdict === "correct";
      const progress = { attempts_remaining, explorations_remaining, solved, attempt_reward: step.reward };
      const observation = { ...begun.observation, ...step, ...progress };
      const reply = { ...begun, observation, done: solved || !attempts_remaining };
      return { action: { sql_query: step.sql_query, explore: !step.verdict }, reply };
    });
    this.save();
    return true;
  }

  /** Begins a new episode of the task. The draft stays. */
  async reset() {
    const { suite, task, csrf } = this.#task;
    const begun = await send("reset", { suite, task }, csrf);
    Object.assign(this, { begun, steps: [], pending: null });
    this.save();
  }

  async step(action) {
    this.pending = { action, request_id: newRequestId() };
    this.save();
    await this.#sendPending({ isFirstTry: true });
  }

  /** The same request_id gets the stored reply if the first try arrived, and costs nothing. */
  async retry() {
    await this.#sendPending({ isFirstTry: false });
  }

  async #sendPending({ isFirstTry }) {
    const item = { episode_id: this.begun.episode_id, ...this.pending };
    try {
      const reply = await send("step", item, this.#task.csrf);
      this.steps.push({ action: item.action, reply });
      this.pending = null;
    } catch (error) {
      // A retry that is refused before it is looked at says nothing of the first try.
      const wasLookedAt = isFirstTry || [409, 413, 422].includes(error.status);
      if (wasLookedAt && !error.isUnsure) this.pending = null;
      throw error;
    } finally {
      this.save();
    }
  }

  save() {
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this));
    } catch {
      this.#saveAlone();
    }
  }

  /** When the storage is full, other tasks' episodes make room. */
  #saveAlone() {
    try {
      for (const key of Object.keys(sessionStorage)) {
        if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
      }
      sessionStorage.setItem(this.#key, JSON.stringify(this));
    } catch {
      // As in the constructor.
    }
  }
}
