// The API key. It stays in this tab's session storage, and so out of links.

import { $ } from "./dom.js";

const ITEM = "eupas-api-key";
let asking;

export const storedKey = () => sessionStorage.getItem(ITEM);

/** Resolves once there is a key other than `refused` to try. Requests share one dialog. */
export function askForKey(refused) {
  if (storedKey() !== refused) return;
  return (asking ??= new Promise((resolve) => {
    $("key-refused").hidden = !refused;
    $("key").value = "";
    $("key-dialog").onclose = () => {
      sessionStorage.setItem(ITEM, $("key").value.trim());
      asking = null;
      resolve();
    };
    $("key-dialog").showModal();
  }));
}
