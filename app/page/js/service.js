// Keeps an eye on the service, says when it is in trouble, and carries on when it is back.

import { askService } from "./api.js";
import { city } from "./city.js";
import { retry } from "./loading.js";
import { notify } from "./notices.js";
import { noteCities } from "./panels/similar.js";

const [EVERY_MS, PATIENCE_MS, RELOAD_MS] = [2500, 6000, 1000];
const RETRAINED = "eupas-retrained";
let troubled = false;

export function watchService() {
  if (sessionStorage.getItem(RETRAINED)) {
    notify("model", "The model has been retrained. These are its new figures.");
    sessionStorage.removeItem(RETRAINED);
  }
  addEventListener("retrained", reopen, { once: true });
  setTimeout(look, EVERY_MS);
}

/** The address holds the whole view, so a reload loses nothing and leaves no old figure behind. */
function reopen() {
  notify("model", "The model has been retrained. Opening the new one…", { lasting: true });
  sessionStorage.setItem(RETRAINED, "yes");
  setTimeout(() => location.reload(), RELOAD_MS);
}

async function look() {
  if (!document.hidden) {
    const found = await trouble().catch(
      () => "The service is not answering. This page will carry on when it is back.",
    );
    notify("service", found, { lasting: true });
    if (!found) retry((error) => troubled || error.unreachable);
    troubled = Boolean(found);
  }
  setTimeout(look, EVERY_MS);
}

async function trouble() {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const [{ computes }, { cities }] = await Promise.all([
    askService("readyz", signal),
    askService("cities", signal),
  ]);
  if (city.checkpoint) {
    const served = cities.find((each) => each.city === city.city);
    if (!served) return "The service no longer has this city. Reload the page to choose another.";
    if (served.checkpoint !== city.checkpoint) dispatchEvent(new Event("retrained"));
    noteCities(cities);
  }
  if (computes) return;
  return (
    "The service has no worker. What-ifs, drivers, clusters and stress tests will carry on " +
    "when one is back. Everything else works."
  );
}
