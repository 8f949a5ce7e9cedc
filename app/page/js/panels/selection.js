// The controls above a selected region or group.

import { h } from "../dom.js";
import { change, selectAll, view, watch } from "../view.js";

const adder = h("button.link", { onclick: () => change({ adding: view.adding ? "" : "1" }) });
const help = h("p.hint", "Click, tap or search for regions to add or remove them.");

watch(["adding"], () => {
  adder.textContent = view.adding ? "Done adding" : "Add regions";
  help.hidden = !view.adding;
});

export const selectionControls = () =>
  h(
    "div.stack.controls",
    h("div.row.spread", h("button.link", { onclick: () => selectAll([]) }, "← Whole city"), adder),
    help,
  );
