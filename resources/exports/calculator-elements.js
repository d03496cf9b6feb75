// Making elements. Text is only ever put in as text, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, attributes, ...children) {
  const isDrawn = tag === "svg" || tag === "polyline";
  const made = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const paragraph = (text, style = "") => element("p", { class: style }, text);
const paragraphs = (texts, style) => texts.filter(Boolean).map((text) => paragraph(text, style));
const fill = (id, ...children) => byId(id).replaceChildren(...children);

// The first cell of a row heads it.
function table(name, headings, rows) {
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  const lines = rows.map(([first, ...rest]) =>
    element("tr", {}, element("th", { scope: "row" }, first), ...rest.map((cell) => element("td", {}, cell))),
  );
  const whole = element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines));
  return element("div", { class: "scroll", role: "region", tabindex: 0, "aria-label": name }, whole);
}

// Each line has a name, a text, and spans of the way from 0 to 1.
function bars(name, lines) {
  const rows = lines.map(({ name, text, spans, isStrong }) => {
    const track = element("div", { class: "track" });
    for (const [from, to, style] of spans) {
      const [low, high] = [Math.min(from, to), Math.max(from, to)].map((end) => 100 * Math.min(Math.max(end, 0), 1));
      const bar = track.appendChild(element("div", { class: style }));
      bar.style.left = `${low}%`;
      if (high > low) bar.style.width = `${high - low}%`;
    }
    const cells = [element("th", { scope: "row" }, name), element("td", {}, track), element("td", {}, text)];
    return element("tr", { class: isStrong ? "strong" : "" }, ...cells);
  });
  return element("table", { class: "bars", "aria-label": name }, element("tbody", {}, ...rows));
}
