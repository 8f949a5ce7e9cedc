// The regions as a table that sorts and pages: the only view of a city without a map.

import { city } from "./city.js";
import { $, h, put, swatch } from "./dom.js";
import { number } from "./numbers.js";
import { oneTabStop } from "./roving.js";
import { change, select, view, watch } from "./view.js";

const PAGE = 50;
const collator = new Intl.Collator("en", { numeric: true });
const [head, body] = [$("rows").querySelector("thead"), $("rows").querySelector("tbody")];
let layer, columns, sorted;

export function startTable() {
  watch(["sort"], () => layer && sort());
  watch(["page", "sort"], () => {
    if (!layer) return;
    turn();
    $("rows").scrollTop = 0;
  });
  watch(["region"], markSelected);
}

/** Only the cells are replaced, so the table keeps its page and its scroll. */
export function showTable(next) {
  layer = next;
  columns = [
    { key: "name", heading: "Region", value: (id) => city.names.get(id) },
    { key: "region_id", heading: "Id", value: (id) => id },
    ...layer.columns.filter(({ heading }) => heading),
  ];
  put(
    head,
    oneTabStop(
      h(
        "tr",
        columns.map((column) =>
          h(
            "th",
            { scope: "col" },
            h("button.link", { onclick: () => sortBy(column) }, column.heading),
          ),
        ),
      ),
    ),
  );
  sort();
  turn();
}

function order() {
  const column = columns.find(({ key }) => key === view.sort.replace(/^-/, ""));
  return { column: column ?? layer.main, falling: !column || view.sort.startsWith("-") };
}

/** Figures start with the largest, and names with the first. */
function sortBy(column) {
  const now = order();
  const falling = now.column === column ? !now.falling : Boolean(column.text);
  change({ sort: `${falling ? "-" : ""}${column.key}`, page: "1" });
}

function sort() {
  const { column, falling } = order();
  const keyed = city.ids.map((id) => [(column.order ?? column.value)(id), id]);
  const compare = (x, y) => (typeof x === "string" ? collator.compare(x, y) : x - y);
  keyed.sort(([x], [y]) => (x === null) - (y === null) || (falling ? -1 : 1) * compare(x, y));
  sorted = keyed.map(([, id]) => id);
  for (const [c, cell] of [...head.rows[0].cells].entries()) {
    cell.ariaSort = columns[c] === column ? (falling ? "descending" : "ascending") : null;
  }
}

function turn() {
  const pages = Math.ceil(sorted.length / PAGE);
  const page = Math.min(Math.max(parseInt(view.page) || 1, 1), pages);
  const [first, last] = [(page - 1) * PAGE, Math.min(page * PAGE, sorted.length)];
  oneTabStop(put(body, sorted.slice(first, last).map(row)));
  put($("shown"), `${number(first + 1)} to ${number(last)} of ${number(sorted.length)}`);
  for (const [button, to] of [
    [$("previous"), page - 1],
    [$("next"), page + 1],
  ]) {
    // Not `disabled`, which would drop the keyboard's focus on the last page.
    const possible = 1 <= to && to <= pages;
    button.ariaDisabled = !possible;
    button.onclick = () => possible && change({ page: String(to) });
  }
  markSelected();
}

const row = (id) =>
  h(
    "tr",
    { "data-id": id },
    h("td", h("button.link", { onclick: (event) => select(id, event) }, city.names.get(id))),
    h("td.hint", id),
    columns
      .slice(2)
      .map((column) => h("td", column.text(id), column === layer.main && swatch(layer.colour(id)))),
  );

function markSelected() {
  for (const node of body.rows)
    node.classList.toggle("selected", view.region.includes(node.dataset.id));
}
