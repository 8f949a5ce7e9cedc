// Requests to the service: sends the key, follows jobs, and turns faults into readable errors.

import { askForKey, storedKey } from "./key.js";

const POLL_SECONDS = 0.4;
let checkpoint;

/** The answer of a route. With `onjob`, that function hears each state of the route's job. */
export async function ask(path, { query, body, onjob } = {}) {
  const method = body ? "POST" : "GET";
  const response = await send(method, path, { ...query, wait: onjob ? 0 : null }, body);
  let job = await response.json();
  if (response.status !== 202) return job;
  while (job.status !== "done") {
    if (job.error) throw new Error(job.error.detail);
    onjob?.(job);
    job = await (await send("GET", `jobs/${job.id}`, { wait: POLL_SECONDS })).json();
  }
  return job.result;
}

export const cancel = (job) => send("DELETE", `jobs/${job.id}`);

async function send(method, path, query = {}, body = undefined) {
  const city = new URLSearchParams(location.search).get("city");
  const stated = Object.entries({ city, ...query }).filter(([, value]) => value != null);
  const key = storedKey();
  const response = await fetch(`${path}?${new URLSearchParams(stated)}`, {
    method,
    body: JSON.stringify(body),
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(key && { Authorization: `Bearer ${key}` }),
    },
  }).catch(() => {
    throw new Error("The service did not answer. Check that it is running.");
  });
  if (response.status === 401) {
    await askForKey(key);
    return send(method, path, query, body);
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The service answered with status ${response.status}.`);
  }
  const answering = response.headers.get("X-Checkpoint");
  if (answering && answering !== (checkpoint ??= answering)) {
    const error = new Error("The model has been retrained since this page opened.");
    throw Object.assign(error, { needsReload: true });
  }
  return response;
}
