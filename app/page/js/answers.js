// The service's answers for the current view. Each is asked for once, however many parts show it.

import { ask } from "./api.js";
import { target } from "./city.js";
import { edits, view } from "./view.js";

const KEPT = 24;
const SIMILAR = 5;
const kept = new Map();
const quote = encodeURIComponent;

function once(path, request = {}, start = () => ask(path, request)) {
  const key = JSON.stringify([path, request]);
  const answer = kept.get(key) ?? start();
  answer.catch(() => kept.delete(key));
  // A Map keeps its order, so the first key is the one unused for longest.
  kept.delete(key);
  kept.set(key, answer);
  if (kept.size > KEPT) kept.delete(kept.keys().next().value);
  return answer;
}

/** An answer, with `rows` to look up its `list` by region id. */
function byRegion(route, list, body) {
  const path = `${route}/${quote(target())}`;
  return once(path, { body }, async () => {
    const answer = await ask(path, { body });
    return { ...answer, rows: new Map(answer[list].map((row) => [row.region_id, row])) };
  });
}

const predictions = (body) => byRegion("predict", "predictions", body);

export const forecast = () => byRegion("forecast", "sums", {});

export const trends = () => once(`trends/${quote(target())}`);

export const baseline = () => predictions({});

export const scenario = () => predictions(edits().length ? { scenario: edits() } : {});

export const outliers = () => once(`outliers/${quote(target())}`);

export const region = (id) => once(`regions/${quote(id)}`);

export const similar = (id) => once(`regions/${quote(id)}/similar`, { query: { k: SIMILAR } });

export const explanation = (id) =>
  once(`regions/${quote(id)}/explanation`, { query: { target: target() } });

export const landUse = () => once("clusters/land-use", { query: { k: view.k || null } });

/** Set `onjob` on the promise to follow the report's progress. */
export function report() {
  const path = `robustness/${quote(view.method || "pgd")}`;
  const body = { epsilon: Number(view.epsilon) };
  const answer = once(path, { body, onjob: (job) => answer.onjob?.(job) });
  return answer;
}

/** The part of a report that is about the target on show, or else about land use. */
export const taskOf = ({ tasks }) =>
  Object.values(tasks).find((task) => task.target === (target() ?? null));
