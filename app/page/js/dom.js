// Builds elements. Strings only ever become text nodes, so names from a city's files stay text.

export const $ = (id) => document.getElementById(id);

/** h("p.hint", {title: "x", onclick: f}, "text", child). The attributes are optional. */
export const h = (tag, ...rest) => build("http://www.w3.org/1999/xhtml", tag, rest);
export const svg = (tag, ...rest) => build("http://www.w3.org/2000/svg", tag, rest);

function build(namespace, tag, children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElementNS(namespace, name);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "style") Object.assign(node.style, value);
    else if (key.startsWith("on")) node[key] = value;
    else if (value !== false && value != null) node.setAttribute(key, value);
  }
  return put(node, children);
}

/** Replaces a node's children. Null and false stand for nothing. */
export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false));
  return node;
}

export const section = (title, ...children) => h("section.stack", h("h3", title), children);

export const field = (label, control) => h("label.field", h("span", label), control);

/** `choices` holds [value, label] pairs. */
export const options = (choices, chosen) =>
  choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([term, value]) => [h("dt", term), h("dd", value)]),
  );

export const table = (headings, rows, style) =>
  h(
    "table",
    { class: style },
    h(
      "thead",
      h(
        "tr",
        headings.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );

export const swatch = (background) => h("i.swatch", { style: { background } });

/** A form that calls `submit` with its named fields, once the browser finds them valid. */
export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return h("form", { onsubmit }, children);
}
