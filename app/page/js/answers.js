// The service's answers for a choice. Each is asked for once, however many parts show it.

import { ask } from "./api.js";
import { city } from "./city.js";

const [KEPT, SIMILAR, PAGE] = [24, 5, 5000];
const kept = new Map();
const quote = encodeURIComponent;

function once(path, request = {}, start = () => ask(path, request)) {
  const key = JSON.stringify([path, request]);
  const answer = kept.get(key) ?? start();
  answer.catch(() => kept.get(key) === answer && kept.delete(key));
  // A Map keeps its order, so the first key is the one unused for longest.
  kept.delete(key);
  kept.set(key, answer);
  if (kept.size > KEPT) kept.delete(kept.keys().next().value);
  return answer;
}

const byId = (list) => new Map(list.map((row) => [row.region_id, row]));

/** An answer, with `rows` to look up its `list` by region id. */
const byRegion = (path, list, request) =>
  once(path, request, async () => {
    const answer = await ask(path, request);
    return { ...answer, rows: byId(answer[list]) };
  });

const predictions = (target, body) => byRegion(`predict/${quote(target)}`, "predictions", { body });

/** Without `region_ids`, here and below, the answer covers the whole city. */
export const baseline = ({ target }, region_ids) => predictions(target, { region_ids });

export const scenario = ({ target, edits }) =>
  predictions(target, edits.length ? { scenario: edits } : {});

export const forecast = ({ target, horizon, lastOnly }, region_ids) =>
  byRegion(`forecast/${quote(target)}`, "sums", {
    body: { region_ids, horizon, last_only: lastOnly, sums_only: true },
  });

export const comingPeriods = ({ target }, id, horizon) =>
  once(`forecast/${quote(target)}`, { body: { region_ids: [id], horizon } });

export const history = ({ target }, id) =>
  once(`regions/${quote(id)}/history`, { query: { target } });

export const trends = ({ target, window }) =>
  byRegion(`trends/${quote(target)}`, "regions", { query: { window } });

export const rates = ({ target, per, window }) =>
  byRegion(`rates/${quote(target)}`, "regions", { query: { per, window } });

/** The regions outside their interval, furthest from their expected value first. */
export async function surprises({ target }) {
  const gap = (row) => Math.abs(row.observed - row.prediction);
  return (await once(`outliers/${quote(target)}`)).predictions.toSorted((a, b) => gap(b) - gap(a));
}

export const effects = ({ target }) => once(`effects/${quote(target)}`);

export const region = (id) => once(`regions/${quote(id)}`);

/** A Map from each region's id to its attributes. */
export const attributes = () =>
  once("regions", {}, async () => {
    const found = new Map();
    for (let offset = 0; offset < city.regions; offset += PAGE) {
      const { regions } = await ask("regions", { query: { offset, limit: PAGE } });
      for (const row of regions) found.set(row.region_id, row.attributes);
    }
    return found;
  });

export const similar = (id) => once(`regions/${quote(id)}/similar`, { query: { k: SIMILAR } });

/** `other` is an entry of /cities. Its answers are kept only until it is retrained. */
export function similarIn(other, id) {
  const [path, query] = [`regions/${quote(id)}/similar`, { k: SIMILAR, in_city: other.city }];
  return once(path, { query, checkpoint: other.checkpoint });
}

export const explanation = ({ target }, id) =>
  once(`regions/${quote(id)}/explanation`, { query: { target } });

export const landUse = ({ k }) => byRegion("clusters/land-use", "assignments", { query: { k } });

/** Set `onjob` on the promise to follow the report's progress. */
export function report({ method, epsilon, wrong, target }) {
  const own = { records: { wrong, targets: [target] }, certify: { targets: [target] } }[method];
  const request = { body: { epsilon, ...own }, onjob: (job) => answer.onjob?.(job) };
  const answer = once(`robustness/${method}`, request);
  return answer;
}

/** A report's tasks on the counts, and then those on the histories. */
export const tasksOf = ({ tasks, forecasts }) => [tasks, forecasts].flatMap(Object.values);

/** The first that is about the chosen target, or else about land use. */
export const taskOf = (report, { target = null }) =>
  tasksOf(report).find((task) => task.target === target) ?? tasksOf(report)[0];

/** From a region's id to how far the report moved it, or says that it could move. */
export function shiftsOf(report, choice) {
  const task = report.tasks && taskOf(report, choice);
  if (task) return (id) => Math.abs(task.shifts[id]);
  const rows = byId(report.targets[choice.target].regions);
  const reach = (row) => Math.max(row.highest - row.prediction, row.prediction - row.lowest);
  return (id) => reach(rows.get(id));
}

export const briefing = ({ target, horizon, lastOnly }) =>
  ask("briefing", { body: { targets: [target], horizon, last_only: lastOnly } });
