// Loads MapLibre GL JS, and lets it past the page's Trusted Types for just what it needs.

/** All that the scale control writes, such as "500&nbsp;m". */
const SCALE_TEXT = /^[\d.]+&nbsp;k?m$/;

globalThis.trustedTypes?.createPolicy("default", {
  createScriptURL: (url) => (url === globalThis.maplibregl?.getWorkerUrl() ? url : null),
  createHTML: (html) => (SCALE_TEXT.test(html) ? html : null),
});

export async function loadLibrary() {
  await import("../../lib/maplibre-gl.js");
  return globalThis.maplibregl;
}
