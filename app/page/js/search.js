// Finds a region by the words of its name or id, in any order.

import { city } from "./city.js";
import { $, h, put } from "./dom.js";
import { counted } from "./numbers.js";
import { focusPanel } from "./panels/panel.js";
import { select, view } from "./view.js";

const SHOWN = 50;
/** Letters that Unicode does not split into a plain one and an accent. */
const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", ł: "l", ı: "i", þ: "th" };
const [input, box, list] = [$("search"), $("found"), $("matches")];
let [index, matches, active] = [null, [], 0];

const fold = (text) =>
  text
    .replace(/['’‘ʻʼ`´.]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[ßæœøđðłıþ]/g, (letter) => LETTERS[letter])
    .replace(/[\s,/()\p{Pd}]+/gu, " ")
    .trim();

/** The exact id first, then whole names, whole words, the starts of words, and the rest. */
function find(text) {
  index ??= [...city.names].map(([id, name]) => ({
    id,
    name: fold(name),
    all: ` ${fold(`${name} ${id}`)} `,
  }));
  const whole = fold(text);
  const words = whole.split(" ");
  const has =
    (before, after) =>
    ({ all }) =>
      words.every((word) => all.includes(before + word + after));
  const exact = ({ id }) => id === text;
  const found = index.filter(whole ? has("", "") : exact);
  const ranks = [exact, ({ name }) => name === whole, has(" ", " "), has(" ", ""), () => true];
  return [...new Set(ranks.flatMap((test) => found.filter(test)))].map(({ id }) => id);
}

function show(open) {
  const option = (id, i) =>
    h(
      "li",
      {
        role: "option",
        id: `match-${i}`,
        "aria-selected": String(i === active),
        onclick: (event) => choose(id, event),
      },
      h("span", city.names.get(id)),
      h("span.hint", id),
    );
  put(list, matches.slice(0, SHOWN).map(option));
  put(
    $("match-count"),
    matches.length ? counted(matches.length, "match", "matches") : "No region has that name or id.",
    matches.length > SHOWN && `. Here are the first ${SHOWN}: type more to narrow them.`,
  );
  box.hidden = !open;
  input.ariaExpanded = open;
  input.setAttribute("aria-activedescendant", open && matches.length ? `match-${active}` : "");
  list.children[active]?.scrollIntoView({ block: "nearest" });
}

function update(text) {
  if (!text) input.value = "";
  [matches, active] = [text.trim() ? find(text.trim()) : [], 0];
  show(Boolean(text.trim()));
}

function choose(id, event) {
  update("");
  select(id, event);
  if (!view.adding) focusPanel();
}

function onkeydown(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const shown = Math.min(matches.length, SHOWN);
  if (event.key === "Escape" && input.value) update("");
  else if (event.key === "Enter" && shown) choose(matches[active], event);
  else if (step && shown) {
    active = (active + step + shown) % shown;
    show(true);
  } else return;
  event.preventDefault();
}

export function startSearch() {
  input.parentElement.hidden = false;
  input.oninput = input.onfocus = () => update(input.value);
  input.onblur = () => show(false);
  input.onkeydown = onkeydown;
  box.onmousedown = (event) => event.preventDefault(); // Or the blur would beat the click.
}
