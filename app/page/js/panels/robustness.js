// The stress test: asks for a robustness report, follows its job, and shows what it found.

import * as answers from "../answers.js";
import { cancel } from "../api.js";
import { curve } from "../charts/curve.js";
import { METHODS, methods } from "../choice.js";
import { inputs } from "../city.js";
import { field, form, h, options, section, table } from "../dom.js";
import { save } from "../downloads.js";
import { later } from "../loading.js";
import { counted, number, percent } from "../numbers.js";
import { change } from "../view.js";
import { title } from "../words.js";
import * as guarantees from "./guarantees.js";
import { heading, more, moved, regionList } from "./parts.js";

const METRICS = {
  mae: "Average error",
  mean_shift: "Average shift",
  nmi: "Match with the districts",
  nmi_to_clean: "Match with the untouched clusters",
  deviance: "Forecast error",
};
const TRIALS = {
  gradient: "The attack",
  random: "Random changes",
  search: "Blind search",
  poisson: "Stray records",
  lost: "Lost records",
};

const run = ({ method, size, wrong = "0" }) =>
  change({ method, epsilon: String(size / 100), wrong, layer: "vulnerability" });

export function robustness(choice, asked) {
  if (!choice.method) return h("p.hint", "A transferred target has no records here to alter.");
  const count = { name: "wrong", type: "number", required: true, min: 0, max: 1000 };
  const wrong = field("Regions wholly wrong", h("input", { ...count, value: choice.wrong }));
  const offer = (method) => (wrong.hidden = wrong.control.disabled = method !== "records");
  offer(choice.method);
  const sources = methods(choice.target).map((method) => [method, METHODS.get(method)]);
  const source = field(
    "Source of the bad data",
    h(
      "select",
      { name: "method", onchange: (event) => offer(event.target.value) },
      options(sources, choice.method),
    ),
  );
  source.classList.add("wide");
  const altered = choice.evaluation ? inputs("records") : inputs();
  return [
    heading(
      "Robustness",
      "Could bad data fool it?",
      h(
        "p.intro",
        `The test alters the ${altered} within a limit, and measures how far the answers move.`,
      ),
      form(
        run,
        source,
        field(
          "Size of the changes, %",
          h("input", {
            name: "size",
            type: "number",
            required: true,
            value: +(choice.epsilon * 100).toFixed(6),
            min: 0,
            max: 100,
            step: "any",
          }),
        ),
        wrong,
        h("button.primary", "Run the test"),
      ),
    ),
    Boolean(asked) && findings(choice),
  ];
}

function findings(choice) {
  const bar = h("progress", { "aria-label": "Progress of the test" });
  const status = h("span.hint", { role: "status" }, "Starting…");
  const stop = h("button.link", { hidden: true }, "Cancel");
  const running = h("div.well.stack", bar, h("div.row.spread", status, stop));
  const follow = (job) => {
    stop.hidden = false;
    // A job that cannot be reached is left to itself.
    stop.onclick = () =>
      cancel(job)
        .catch(() => {})
        .then(() => change({ method: "", layer: "" }));
    bar.value = job.progress;
    status.textContent =
      job.status === "queued"
        ? "Waiting for a worker…"
        : `Running: ${Math.floor(100 * job.progress)}%`;
  };
  const shown = later(async () => {
    running.hidden = false;
    const report = Object.assign(answers.report(choice), { onjob: follow });
    const answer = await report.finally(() => (running.hidden = true));
    return [(guarantees[choice.method] ?? found)(choice, answer), download(choice, answer)];
  });
  shown.classList.add("findings");
  return [running, shown];
}

function download({ method, epsilon }, report) {
  const onclick = () =>
    save(["stress test", method, percent(epsilon)], "json", JSON.stringify(report, null, 1));
  return h("div.controls", h("button", { onclick }, "Download the report"));
}

function found(choice, report) {
  const main = answers.taskOf(report, choice);
  const forecast = Object.values(report.forecasts).find(({ target }) => target === main.target);
  const others = answers.tasksOf(report).filter((task) => task !== main && task !== forecast);
  return [
    section(name(main), damage(main)),
    section(
      "Most vulnerable regions",
      main.target && h("p.hint", "Their expected values, before and after."),
      regionList(main.most_moved, (row) =>
        main.target
          ? moved(choice.difference(row.clean, row.attacked))
          : h("span.hint", `cluster ${row.clean} → ${row.attacked}`),
      ),
    ),
    main.tables &&
      section(
        "Which data did the damage",
        table(
          ["Altered by itself", "Share of the harm"],
          main.tables.map(({ table, share }) => [title(table), percent(share)]),
        ),
      ),
    forecast && [
      forecast !== main && section(name(forecast), damage(forecast)),
      flips("False reports and the hot spots", forecast.hot_spots),
      flips("False reports and the busiest regions", forecast.top_flips),
    ],
    h(
      "div.stack",
      others.map((task) => more(name(task), damage(task))),
      more(
        "What was tried",
        h("p.hint", report.threat_model),
        table(
          ["Trial", "Size", METRICS[main.metric]],
          main.trials.map((trial) => [
            TRIALS[trial.source],
            percent(trial.epsilon),
            number(trial.metrics[main.metric]),
          ]),
        ),
      ),
    ),
  ];
}

function flips(label, found) {
  if (!found) return null;
  const cost = (result) => (flip) => {
    if (!flip.reports) return h("span.hint", `no way found to ${result}`);
    const action = Math.min(...Object.values(flip.changes)) > 0 ? "more" : "fewer";
    return h("span.hint", `${result}s with ${counted(flip.reports, `${action} report`)}`);
  };
  return section(
    label,
    h("p", found.summary),
    found.on.length > 0 && regionList(found.on, cost("join")),
    found.off.length > 0 && regionList(found.off, cost("leave")),
  );
}

const name = (task) => `${title(task.target ?? "land use")}: ${METRICS[task.metric].toLowerCase()}`;

const damage = (task) => [
  h("p.figure", `${number(task.clean[task.metric])} → ${number(task.attacked[task.metric])}`),
  h(task.gradients_misleading ? "p.caution" : "p", task.summary),
  curve(task, `${name(task)}, against the size of the changes`),
];
