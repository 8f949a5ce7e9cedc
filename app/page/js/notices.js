// The lines under the header that tell of the service, and of things that failed out of sight.

import { $, h, put } from "./dom.js";

const shown = new Map();

/** One notice for each topic. Without `text`, it is withdrawn. A `lasting` one has no button. */
export function notify(topic, text, { lasting = false } = {}) {
  if (shown.get(topic)?.text === text) return;
  const close = !lasting && h("button.link", { onclick: () => notify(topic) }, "Dismiss");
  if (text) shown.set(topic, { text, node: h("p.caution.row.spread", h("span", text), close) });
  else shown.delete(topic);
  put(
    $("notices"),
    [...shown.values()].map(({ node }) => node),
  );
}
