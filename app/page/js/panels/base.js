// What the model took from a base of other cities.

import { facts, h, table } from "../dom.js";
import { number, percent } from "../numbers.js";
import { cityName, listed, plain, title } from "../words.js";
import { transferredNote } from "./parts.js";

export function testedElsewhere(choice) {
  const { mae, plain_mae } = choice.transferred.left_out;
  return [
    transferredNote(choice),
    table(
      ["In a city left out", "Average error"],
      [
        ["This model", number(mae)],
        ["The other cities' median", number(plain_mae)],
      ],
      "led",
    ),
    h(
      "p.hint",
      "Each of those cities was estimated with all its records hidden. The likely ranges " +
        "come from that test. A city unlike them may do worse.",
    ),
  ];
}

function matched({ input, categories, unmatched }) {
  const all = categories.length + unmatched;
  const part = categories.length
    ? `${number(categories.length)} of its ${number(all)} kinds`
    : "its total";
  return plain(input) + (all ? ` (${part})` : "");
}

export function baseUse(use) {
  const unknown = use.inputs.filter((each) => !each.matched).map(({ input }) => input);
  const names = (list) => listed(list.map(plain));
  const rows = [
    ["Cities", listed(use.cities.map(({ name }) => cityName(name)))],
    ["Matched", listed(use.inputs.filter((each) => each.matched).map(matched))],
    ["That covers", `${percent(use.matched)} of what the base relies on`],
    ["Unknown to it", names(unknown)],
    ["Lacking here", names(use.lacking)],
    ["Corrected here", names(use.corrected)],
    ["Transferred", names(Object.keys(use.transferred))],
    ["Base", use.digest],
  ];
  return [
    facts(rows.filter(([, text]) => text)),
    Object.entries(use.withheld).map(([name, reason]) =>
      h("p.hint", `${title(name)} is not served. ${reason}`),
    ),
  ];
}
