// The loading and error states that every part of the page shares.

import { h, put } from "./dom.js";

const latest = new WeakMap();
/** One fault often fails several parts, so trying again tries them all. */
const failed = new Map();

function retry() {
  for (const [node, make] of [...failed]) if (node.isConnected) load(put(node), make);
  failed.clear();
}

const fault = (error) =>
  h("div.fault", { role: "alert" }, h("span", error.message), error.needsReload
    ? h("button", { onclick: () => location.reload() }, "Reload")
    : h("button", { onclick: retry }, "Try again"));

/**
 * Fills `node` with what `make` resolves to, or with its error and a way to retry.
 * A later call on the same node wins, and `make` can ask whether it still is the latest.
 */
export async function load(node, make) {
  const ticket = {};
  const current = () => latest.get(node) === ticket;
  latest.set(node, ticket);
  failed.delete(node);
  node.ariaBusy = "true";
  const content = await make(current).catch((error) => {
    if (current()) failed.set(node, make);
    return fault(error);
  });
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
