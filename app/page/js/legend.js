// What the colours mean, and the downloads of what they show.

import { city, transferredTarget } from "./city.js";
import { h, swatch } from "./dom.js";
import { downloads } from "./downloads.js";
import { MAX_OUTLINED } from "./map/marks.js";

export function legend(layer, mapped) {
  const outlined = mapped && layer.outlined?.ids.length;
  return [
    h(
      "div",
      h("h3", layer.title),
      h(
        "p.hint",
        city.synthetic && "Synthetic data. ",
        transferredTarget(layer.target) && h("b", "Transferred from other cities, unchecked here. "),
        layer.hint,
      ),
    ),
    downloads(layer),
    h(
      "ul.key",
      layer.steps.map(({ colour, label }) => h("li", swatch(colour), label)),
      outlined > 0 &&
        h(
          "li",
          h("i.swatch.outline"),
          layer.outlined.label,
          outlined > MAX_OUTLINED && `: the ${MAX_OUTLINED} furthest`,
        ),
    ),
  ];
}
