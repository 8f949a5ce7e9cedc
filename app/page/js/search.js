// Finds a region by part of its name or id.

import { city } from "./city.js";
import { $, h, put } from "./dom.js";
import { select } from "./view.js";

const SHOWN = 8;
const [input, list] = [$("search"), $("matches")];
let [matches, active] = [[], 0];

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
let index;

/** Whole matches first, then those that start with the text, then the rest. */
function find(text) {
  index ??= [...city.names].map(([id, name]) => ({ id, keys: [fold(id), fold(name)] }));
  const tests = [(k) => k === text, (k) => k.startsWith(text), (k) => k.includes(text)];
  const found = tests.flatMap((test) => index.filter(({ keys }) => keys.some(test)));
  return [...new Set(found)].slice(0, SHOWN).map(({ id }) => id);
}

function show(open) {
  const option = (id, i) =>
    h("li", { role: "option", id: `match-${i}`, "aria-selected": String(i === active),
      onclick: () => choose(id) }, h("span", city.names.get(id)), h("span.hint", id));
  put(list, matches.length ? matches.map(option) : h("li.hint", "No region has that name or id."));
  list.hidden = !open;
  input.ariaExpanded = open;
  input.setAttribute("aria-activedescendant", open && matches.length ? `match-${active}` : "");
}

function choose(id) {
  [input.value, matches] = ["", []];
  show(false);
  select(id);
}

export function startSearch() {
  input.parentElement.hidden = false;
  input.oninput = () => {
    const text = fold(input.value);
    [matches, active] = [text ? find(text) : [], 0];
    show(Boolean(text));
  };
  input.onblur = () => show(false);
  list.onmousedown = (event) => event.preventDefault(); // Or the blur would beat the click.
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!matches.length) return;
    if (event.key === "Enter") choose(matches[active]);
    if (!step) return;
    event.preventDefault();
    active = (active + step + matches.length) % matches.length;
    show(true);
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    input.focus();
  });
}
