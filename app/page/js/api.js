// Requests to the service: sends the key, follows jobs, and notices a retrained model.

import { askForKey, storedKey } from "./key.js";
import { refusal, unreachable } from "./problems.js";

const POLL_SECONDS = 0.4;
let checkpoint;

export const askedCity = () => new URLSearchParams(location.search).get("city");

/** The answer of a route about the city. `onjob` hears each state of its job. */
export async function ask(path, request = {}) {
  const { query, body, onjob } = request;
  const method = body ? "POST" : "GET";
  const first = await send(
    method,
    path,
    { city: askedCity(), ...query, wait: onjob && 0 },
    { body },
  );
  if (first.status !== 202) return first.answer;
  let job = first.answer;
  while (job.status !== "done") {
    if (job.error) throw refusal(job.error.status, job.error);
    onjob?.(job);
    try {
      job = (await send("GET", `jobs/${job.id}`, { wait: POLL_SECONDS })).answer;
    } catch (error) {
      if (error.status === 404) return ask(path, request); // A restart lost the job.
      throw error;
    }
  }
  return job.result;
}

/** The answer of a route about the service itself. */
export const askService = async (path, signal) => (await send("GET", path, {}, { signal })).answer;

export const cancel = (job) => send("DELETE", `jobs/${job.id}`);

async function send(method, path, query = {}, { body, signal } = {}) {
  const stated = Object.entries(query).filter(([, value]) => value != null);
  const key = storedKey();
  const response = await fetch(`${path}?${new URLSearchParams(stated)}`, {
    method,
    signal,
    body: JSON.stringify(body),
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(key && { Authorization: `Bearer ${key}` }),
    },
  }).catch(() => Promise.reject(unreachable()));
  if (response.status === 401) {
    await askForKey(key);
    return send(method, path, query, { body });
  }
  const answering = response.headers.get("X-Checkpoint");
  if (answering && answering !== (checkpoint ??= answering)) {
    dispatchEvent(new Event("retrained"));
    return new Promise(() => {}); // The page is about to reload, and must not mix two models.
  }
  const answer = await response.json().catch(() => Promise.reject(unreachable()));
  if (!response.ok) throw refusal(response.status, answer);
  return { status: response.status, answer };
}
