// Requests to the server.

const TIMEOUT_MS = 120_000;

/** `status` is 0 if no answer came. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the server may have stored the request all the same. */
  get isUnsure() {
    return this.status === 0 || this.status >= 500;
  }
}

// A number in a result row keeps its spelling: JavaScript would round a 64-bit integer.
function keepCellSpelling(key, value, context) {
  const isCell = Array.isArray(this) && typeof value === "number";
  return isCell ? { number: context?.source ?? String(value) } : value;
}

async function request(url, options) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const text = await response.text();
    return { status: response.status, text, json: isJson ? JSON.parse(text, keepCellSpelling) : null };
  } catch {
    throw new Failure(0, "No reply came from the server.");
  }
}

function failure(status, detail = `The server answered with status ${status}.`) {
  if (status === 401) return new Failure(status, "This server lets only its members play.");
  return new Failure(status, Array.isArray(detail) ? detail.map((p) => p.msg).join(" ") : detail);
}

/** The batch routes take the native fields even when another environment is served at the root. */
export async function send(route, item, csrfToken) {
  const { status, json } = await request(`/api/v1/batch/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken },
    body: JSON.stringify({ items: [item] }),
  });
  const reply = json?.results?.[0];
  if (!reply) throw failure(status, json?.detail);
  if (reply.error) throw failure(reply.error.status, reply.error.detail);
  return reply;
}

/** Every step that the server has stored of an episode. */
export async function storedSteps(episodeId) {
  const { status, json } = await request(`/api/v1/episodes/${episodeId}`);
  if (status !== 200) throw failure(status, json?.detail);
  return json.steps;
}

/** The gold, and where an answer differs from it, as HTML that the server has escaped. */
export async function evidence(episodeId, step) {
  const { status, text } = await request(`/episodes/${episodeId}/evidence?step=${step}`);
  // Past the rate limit it still has the gold, but no counterexample.
  if (status !== 200 && status !== 429) throw failure(status);
  return { html: text, isComplete: status === 200 };
}

/** `crypto.randomUUID` exists only on HTTPS and localhost. */
export const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
