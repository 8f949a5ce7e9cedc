// The loading and error states that every part of the page shares.

import { h, put } from "./dom.js";

const latest = new WeakMap();

/**
 * Fills `node` with what `make` resolves to, or with its error and a way to retry.
 * A later call on the same node wins, and `make` can ask whether it still is the latest.
 */
export async function load(node, make) {
  const ticket = {};
  const current = () => latest.get(node) === ticket;
  latest.set(node, ticket);
  node.ariaBusy = "true";
  const content = await make(current).catch((error) =>
    h("div.fault", { role: "alert" }, h("span", error.message), error.needsReload
      ? h("button", { onclick: () => location.reload() }, "Reload")
      : h("button", { onclick: () => load(put(node), make) }, "Try again")));
  if (!current()) return;
  put(node, content);
  node.ariaBusy = "false";
}

/** A new element that fills itself. */
export function later(make) {
  const node = h("div.stack");
  load(node, make);
  return node;
}
