// The choices around the map: target, layer and its options, map or table, and the panel's tabs.

import { forecastSpan, periodsInAYear, windows } from "./calendar.js";
import { chosen } from "./choice.js";
import { attributes, city, transferredTarget } from "./city.js";
import { $, h, options, put } from "./dom.js";
import { layerKind, layerKinds, setLayer } from "./layers/layers.js";
import { hasMap } from "./map/map.js";
import { counted } from "./numbers.js";
import { tabName, tabs } from "./panels/panel.js";
import { oneTabStop } from "./roving.js";
import { mapped } from "./stage.js";
import { change, watch } from "./view.js";
import { dates, plain, title } from "./words.js";

const group = (label, choices) => choices.length > 0 && h("optgroup", { label }, options(choices));

/** For each of a layer's options, what its menu holds and which of those is chosen. */
const OPTIONS = {
  ahead({ history, horizon, lastOnly }) {
    const steps = Array.from({ length: history.max_horizon }, (_, i) => i + 1);
    const alone = steps.map((n) => [String(n), dates(forecastSpan(history, n, true))]);
    const together = steps.slice(1).map((n) => [`1-${n}`, `Next ${counted(n, history.period)}`]);
    return [
      [group(`One ${history.period}`, alone), group("Added up", together)],
      lastOnly || horizon === 1 ? String(horizon) : `1-${horizon}`,
    ];
  },
  window({ history, window }, kind) {
    if (!history) return [];
    const lengths = windows(history).map((n) => [
      String(n),
      `Last ${n > 1 ? counted(n, history.period) : history.period}`,
    ]);
    // A trend's default is a year, or else as long as the history allows.
    const year =
      kind.name !== "rate" && windows(history).find((n) => n === periodsInAYear(history));
    if (!year) lengths.push(["", kind.name === "rate" ? "All records" : "As long as possible"]);
    return [options(lengths), String(window ?? (year || ""))];
  },
  per: ({ per }) => [options(attributes().map((name) => [name, `Per 1,000 ${plain(name)}`])), per],
  attribute: ({ attribute }) => [
    options(attributes().map((name) => [name, title(name)])),
    attribute,
  ],
};

export function startToolbar() {
  for (const key of ["target", ...Object.keys(OPTIONS)]) {
    $(key).onchange = () => change({ [key]: $(key).value });
  }
  $("layer").onchange = () => setLayer($("layer").value);
  watch(["target", "layer", "scenario", ...Object.keys(OPTIONS)], showMenus);
  switches("tab", $("tabs"), tabs(), tabName);
  switches(
    "show",
    $("shows"),
    [
      ["map", "Map"],
      ["table", "Table"],
    ],
    () => (mapped() ? "map" : "table"),
  );
  $("shows").hidden = !hasMap();
}

function showMenus() {
  const choice = chosen();
  const kind = layerKind(choice);
  const layers = [...Map.groupBy(layerKinds(choice), (each) => each.group)].map(([label, kinds]) =>
    group(
      label,
      kinds.map(({ name, label }) => [name, label]),
    ),
  );
  const labelled = (names) => names.map((name) => [name, title(name)]);
  const targets = [
    options(labelled(city.targets.filter((name) => !transferredTarget(name)))),
    group("Transferred from other cities", labelled(city.transferred)),
  ];
  fill("target", choice.target && targets, choice.target);
  fill("layer", layers, kind.name);
  for (const [key, menu] of Object.entries(OPTIONS)) {
    fill(key, ...(kind.options.includes(key) ? menu(choice, kind) : []));
  }
}

/** A menu without contents is hidden. */
function fill(id, contents, value) {
  Object.assign(put($(id), contents), { value, hidden: !contents });
}

/** Buttons that set one key of the view, from [value, label] pairs. */
function switches(key, node, choices, current) {
  oneTabStop(
    put(
      node,
      choices.map(([value, label]) =>
        h("button", { value, onclick: () => change({ [key]: value }) }, label),
      ),
    ),
  );
  watch([key], () => {
    for (const button of node.children) button.ariaPressed = button.value === current();
  });
}
