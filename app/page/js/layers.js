// What the regions can be coloured by. Each layer has a value per region, a scale, and words.

import * as answers from "./answers.js";
import { city, nextPeriod, target, timeline } from "./city.js";
import { PLUM, RUST, TEAL, diverging, groups, ripple, sequential } from "./scales.js";
import { edits, view } from "./view.js";
import { number, plain, signed, title } from "./words.js";

const pluck = (rows, pick) => new Map([...rows].map(([id, row]) => [id, pick(row)]));
const scaled = (values, scale, ramp) => ({ values, scale: scale([...values.values()], ramp) });

/** Predicted and recorded values share one scale, which a scenario leaves alone. */
async function level(answer, pick) {
  const [baseline, { rows }] = await Promise.all([answers.baseline(), answer]);
  const scale = sequential(baseline.predictions.map((row) => row.prediction), TEAL);
  return { values: pluck(rows, pick), scale };
}

const LAYERS = {
  predicted: async () => ({
    title: `Predicted ${plain(target())}${edits().length ? ", in your scenario" : ""}`,
    column: "prediction",
    hint: "The expected value: what regions with such a profile record on average.",
    ...(await level(answers.scenario(), (row) => row.prediction)),
  }),
  observed: async () => ({
    title: `Recorded ${plain(target())}`,
    hint: "What the city's data says, on the same scale as the prediction.",
    ...(await level(answers.baseline(), (row) => row.observed)),
  }),
  residual: async () => ({
    title: `${title(target())}: recorded minus expected`,
    hint: "Orange regions record more than their profile suggests, and blue ones less.",
    format: signed,
    ...scaled(pluck((await answers.baseline()).rows, residual), diverging),
  }),
  uncertainty: async () => ({
    title: `${title(target())}: width of the likely range`,
    hint: "The darker the region, the less sure the prediction.",
    ...scaled(pluck((await answers.baseline()).rows, (r) => r.upper - r.lower), sequential, PLUM),
  }),
  forecast: async () => ({
    title: `${title(target())}: forecast for ${nextPeriod()}`,
    hint: "The expected number of events, from the recorded history.",
    ...scaled(pluck((await answers.forecast()).rows, (row) => row.prediction), sequential, TEAL),
  }),
  clusters: async () => ({
    title: "Land-use clusters",
    column: "cluster",
    hint: "Regions in one cluster are used in similar ways.",
    values: new Map((await answers.landUse()).assignments.map((a) => [a.region_id, a.cluster])),
    scale: groups,
    format: (cluster) => `Cluster ${cluster}`,
    labelled: true,
  }),
  async vulnerability() {
    const task = answers.taskOf(await answers.report());
    return {
      title: task.target ? `${title(task.target)}: shift under stress` : "Shift under stress",
      hint: "How far bad data moved each region's answer in the stress test.",
      ...scaled(pluck(Object.entries(task.shifts), Math.abs), sequential, RUST),
    };
  },
  change: async () => ({
    title: `${title(target())}: change in your scenario`,
    hint: "Orange expected values rise and blue ones fall. An association, not a cause.",
    format: signed,
    ...scaled(pluck((await answers.scenario()).rows, (row) => row.change), ripple),
  }),
};

const residual = ({ observed, prediction }) => (observed == null ? null : observed - prediction);

/** [name, label] of the layers that make sense now. */
export function layerChoices() {
  const predicts = city.targets.length > 0;
  return [
    predicts && ["predicted", "Predicted"],
    predicts && ["observed", "Recorded"],
    predicts && ["residual", "Difference"],
    predicts && ["uncertainty", "Uncertainty"],
    timeline() && ["forecast", "Forecast"],
    ["clusters", "Clusters"],
    ["vulnerability", "Vulnerability"],
    predicts && edits().length > 0 && ["change", "Scenario"],
  ].filter(Boolean);
}

export function layerName() {
  const names = layerChoices().map(([name]) => name);
  return names.includes(view.layer) ? view.layer : names[0];
}

export async function currentLayer() {
  const name = layerName();
  const layer = { name, column: name, format: number, ...(await LAYERS[name]()) };
  return { ...layer, describe: (id) => layer.format(layer.values.get(id)) };
}
