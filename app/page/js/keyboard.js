// The keys that work anywhere on the page, and the links that skip ahead.

import { $ } from "./dom.js";
import { dismissTip } from "./map/tip.js";
import { focusPanel } from "./panels/panel.js";
import { focusStage, mapped } from "./stage.js";
import { change, selectAll, view } from "./view.js";

const press = (id) => () => mapped() && $(id).click();
const KEYS = new Map([
  ["/", () => $("search").focus()],
  ["r", focusPanel],
  ["m", focusStage],
  ["+", press("zoom-in")],
  ["=", press("zoom-in")],
  ["-", press("zoom-out")],
  ["0", press("zoom-reset")],
]);

export function startKeyboard() {
  $("skip-to-results").onclick = focusPanel;
  $("skip-to-map").onclick = focusStage;
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector(":popover-open, :modal")) return; // The browser closes these.
    if (key === "Escape") return closeInnermost(target);
    if (!KEYS.has(key) || target.matches("input") || (target.matches("select") && key !== "/"))
      return;
    event.preventDefault();
    KEYS.get(key)();
  });
}

function closeInnermost(focused) {
  const details = focused.closest("details[open]");
  dismissTip();
  if (details) {
    details.open = false;
    details.querySelector("summary").focus();
  } else if (view.adding) change({ adding: "" });
  else if (view.tab !== "explore") change({ tab: "explore" });
  else if (view.region.length) selectAll([], view.camera);
}
