// The regions as a table that sorts and pages: the only view of a city without polygons.

import * as answers from "./answers.js";
import { city, target } from "./city.js";
import { h, put, swatch } from "./dom.js";
import { select } from "./view.js";
import { number } from "./words.js";

const PAGE = 50;
const collator = new Intl.Collator("en", { numeric: true });

export async function regionTable(layer) {
  const columns = [
    { heading: "Region", value: (id) => city.names.get(id), cell: name },
    ...(target() ? figures((await answers.scenario()).rows) : []),
    {
      heading: layer.title,
      value: (id) => layer.values.get(id),
      cell: (id) => [layer.describe(id), swatch(layer.scale.colour(layer.values.get(id)))],
    },
  ].filter(({ key }) => key !== layer.column);
  const ids = [...city.names.keys()];
  const [body, range] = [h("tbody"), h("span.hint", { role: "status" })];
  const back = h("button", { onclick: () => turn(first - PAGE) }, "Previous");
  const next = h("button", { onclick: () => turn(first + PAGE) }, "Next");
  const headings = columns.map(({ heading }, c) =>
    h("th", { scope: "col" }, h("button.link", { onclick: () => sort(c) }, heading)));
  let first = 0;

  function turn(to) {
    first = to;
    const shown = ids.slice(first, first + PAGE);
    put(body, shown.map((id) => h("tr", columns.map(({ cell }) => h("td", cell(id))))));
    put(range, `${number(first + 1)} to ${number(first + shown.length)} of ${number(ids.length)}`);
    back.disabled = first === 0;
    next.disabled = first + PAGE >= ids.length;
  }

  function sort(c) {
    const rising = headings[c].ariaSort ? headings[c].ariaSort === "descending" : c === 0;
    for (const heading of headings) heading.ariaSort = null;
    headings[c].ariaSort = rising ? "ascending" : "descending";
    const { value } = columns[c];
    const compare = c === 0 ? collator.compare : (a, b) => a - b;
    ids.sort((a, b) => {
      const [x, y] = [value(a), value(b)];
      return (x == null) - (y == null) || (rising ? compare(x, y) : compare(y, x));
    });
    turn(0);
  }

  sort(columns.length - 1);
  return [h("table", h("thead", h("tr", headings)), body), h("div.row", back, next, range)];
}

const name = (id) => h("button.link", { onclick: () => select(id) }, city.names.get(id));

function figures(rows) {
  const figure = (heading, key) => {
    const value = (id) => rows.get(id)[key];
    return { heading, key, value, cell: (id) => number(value(id)) };
  };
  return [
    figure("Recorded", "observed"),
    figure("Likely from", "lower"),
    figure("Likely to", "upper"),
    figure("Median", "median"),
    figure("Expected", "prediction"),
  ];
}
