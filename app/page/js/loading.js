// The loading and error states that every part of the page shares.

import { h, put } from "./dom.js";
import { explain } from "./problems.js";

const latest = new WeakMap();
/** One fault often fails several parts, so trying again tries them all. */
const failed = new Map();

/** Resolved once the map or table is up. What can wait does, so that they come sooner. */
export const firstPaint = Promise.withResolvers();

export function retry(wanted = () => true) {
  for (const [node, { make, error }] of [...failed]) {
    if (!node.isConnected) failed.delete(node);
    else if (wanted(error)) load(put(node), make);
  }
}

const fault = (error) =>
  h(
    "div.fault",
    { role: "alert" },
    h("span", explain(error)),
    h("button", { onclick: () => retry() }, "Try again"),
  );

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
    if (current()) failed.set(node, { make, error });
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

export const afterPaint = (make) => later(() => firstPaint.promise.then(make));
