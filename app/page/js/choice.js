// The view's choices at one moment, checked against the city. Whatever takes time works from one
// of these, so that a change meanwhile cannot give it a mix of two targets.

import { forecastSpan, windows } from "./calendar.js";
import { attributes, canBeAttacked, city, hasInputs, own, transferredTarget } from "./city.js";
import { difference, number } from "./numbers.js";
import { view } from "./view.js";
import { dates } from "./words.js";

export const MAX_CLUSTERS = 200;
export const METHODS = new Map([
  ["pgd", "A determined attacker (PGD)"],
  ["fgsm", "A quick attacker (FGSM)"],
  ["noise", "Random errors, no attacker"],
  ["certify", "Any attacker: a proved limit"],
  ["records", "Wrong recorded values"],
]);

/** The stress tests that this city allows, and this target. */
export const methods = (target) =>
  [...METHODS.keys()].filter((method) => {
    if (method === "records") return Boolean(own(city.evaluation.targets, target));
    return method === "certify" ? city.targets.length > 0 && hasInputs() : canBeAttacked();
  });

const among = (names, name, otherwise = names[0]) => (names.includes(name) ? name : otherwise);

export function chosen() {
  const target = among(city.targets, view.target);
  const history = own(city.histories, target);
  const evaluation = own(city.evaluation.targets, target);
  const transferred = transferredTarget(target);
  const people = attributes().find((name) => /popul|resident/i.test(name));
  // Figures keep enough decimals to show the model's own error.
  const spread = 10 * (evaluation?.random_folds.model ?? transferred?.left_out)?.mae;
  return {
    target,
    history,
    evaluation,
    transferred,
    ...(history && time(history)),
    per: among(attributes(), view.per, people),
    attribute: among(attributes(), view.attribute),
    edits: target ? edits() : [],
    k: Math.min(Number(view.k), city.regions) || null,
    method: among(methods(target), view.method),
    epsilon: Number(view.epsilon),
    wrong: Number(view.wrong),
    figure: (value) => number(value, spread),
    difference: (before, after) => difference(before, after, spread),
  };
}

function time(history) {
  const [, together, last = 1] = /^(1-)?([1-9]\d*)$/.exec(view.ahead) ?? [];
  const horizon = Math.min(Number(last), history.max_horizon);
  const lastOnly = !together && horizon > 1;
  const span = forecastSpan(history, horizon, lastOnly);
  const window = among(windows(history), Number(view.window), null);
  return { horizon, lastOnly, span, when: dates(span), window };
}

/** A link that was cut short has none. */
function edits() {
  try {
    return JSON.parse(view.scenario).filter((edit) => typeof edit.table === "string");
  } catch {
    return [];
  }
}

/** The dates behind the target's recorded and expected values. */
export function coverage({ history, transferred }) {
  if (transferred) return "as long a time as the other cities' records";
  if (!history) return "the whole time of the records, which carry no dates";
  const besides = `, with ${number(history.outside)} more dated outside that or not at all`;
  return dates(history.recorded) + (history.outside > 0 ? besides : "");
}
