// The layers of land use, attributes and the stress test.

import * as answers from "../answers.js";
import { attributes, own } from "../city.js";
import { number, percent } from "../numbers.js";
import { PLUM, RUST, clusterColour, kinds, sequential } from "../scales.js";
import { title } from "../words.js";
import { fieldsOf, valuesOf } from "./columns.js";

export const clusters = {
  label: "Land-use clusters",
  question: "Which regions are alike?",
  suits: () => true,
  async load(choice) {
    const { rows, clusters } = await answers.landUse(choice);
    const names = new Map(clusters.map(({ cluster, name }) => [cluster, name]));
    const main = fieldsOf(rows)("cluster", "Cluster");
    const name = (id) => names.get(main.value(id));
    return {
      title: "Land-use clusters",
      hint: "Regions in one cluster are used in similar ways.",
      target: null,
      main,
      scale: kinds(
        clusters.map(({ cluster }) => [cluster, String(cluster), clusterColour(cluster)]),
      ),
      describe: (id) => `Cluster ${main.text(id)}. ${name(id)}`,
      columns: [
        main,
        { key: "cluster_name", heading: "What sets it apart", value: name, text: name },
      ],
    };
  },
};

export const attribute = {
  label: "Attributes",
  options: ["attribute"],
  suits: () => attributes().length > 0,
  async load(choice) {
    const rows = await answers.attributes();
    const columns = attributes().map((name) => {
      const value = (id) => own(rows.get(id), name);
      return {
        key: `attribute_${name}`,
        heading: title(name),
        value,
        text: (id) => number(value(id)),
      };
    });
    const main = columns[attributes().indexOf(choice.attribute)];
    return {
      title: main.heading,
      hint: "From the city's own files.",
      target: null,
      main,
      scale: sequential(valuesOf(main), PLUM),
      columns,
    };
  },
};

export const vulnerability = {
  label: "Stress test",
  suits: (choice) => choice.method,
  async load(choice) {
    const report = await answers.report(choice);
    const { target } = report.tasks ? answers.taskOf(report, choice) : choice;
    const value = answers.shiftsOf(report, choice);
    const main = { key: "vulnerability", heading: "Shift", value, text: (id) => number(value(id)) };
    return {
      title: target ? `${title(target)}: shift under stress` : "Shift under stress",
      hint: `How far bad data ${report.tasks ? "moved" : "could move"} each region's answer.`,
      detail: `${choice.method} ${percent(choice.epsilon)}`,
      main,
      scale: sequential(valuesOf(main), RUST),
      columns: [main],
    };
  },
};
