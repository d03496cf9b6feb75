// The form for one case. It starts empty, and gives no answer with a value left out until the user says so.

const OTHER_CATEGORY = "(another category)";
const NO_TICK = "(none of these)";

// “Usual” would be read as a laboratory's reference range.
function usualText(input) {
  if (input.kind === "date") return "As 2024-01-31";
  if (input.kind !== "number") return "";
  if (input.choices) return `In training: ${input.choices.join(", ")}`;
  return input.usual ? `In training: about ${input.usual.join(" to ")}` : "";
}

// A field has an `element`, the `inputs` that it serves, and can `read` and `write` their cells.
function labelledField(inputs, title, control, usual) {
  const id = `input${inputs[0]}`;
  const hint = element("div", { class: "hint", id: `${id}-hint` }, usual);
  for (const [name, value] of [["id", id], ["autocomplete", "off"], ["aria-describedby", hint.id]]) control.setAttribute(name, value);
  return {
    inputs,
    element: element("div", { class: "field" }, element("label", { for: id }, title), control, hint),
    read: () => [control.value],
    write: ([text]) => (control.value = text),
    say(text, style) {
      hint.textContent = text || usual;
      hint.className = `hint ${text ? style : ""}`;
      control.setAttribute("aria-invalid", Boolean(text) && style === "fault");
    },
  };
}

function choiceField(at) {
  const input = model.inputs[at];
  const choices = ["", ...(input.choices ?? []), ...(input.is_closed ? [] : [OTHER_CATEGORY])];
  const option = (choice) => element("option", { value: choice }, choiceText(input, choice));
  const select = element("select", {});
  const write = ([text]) => {
    select.replaceChildren(...[...new Set([...choices, text])].map(option));
    select.selectedIndex = [...select.options].findIndex((each) => each.value === text);
  };
  write([""]);
  return { ...labelledField([at], facts.titles[at], select, ""), write };
}

// No tick at all is a missing value, so “none” has a box of its own.
function ticksField(at) {
  const choices = [...model.inputs[at].choices, NO_TICK];
  const boxes = choices.map(() => element("input", { type: "checkbox", autocomplete: "off" }));
  const none = boxes[boxes.length - 1];
  for (const box of boxes) {
    box.addEventListener("input", () => boxes.forEach((other) => (other.checked &&= (other === none) === (box === none))));
  }
  const options = element("div", { class: "options" }, ...boxes.map((box, i) => element("label", {}, box, choices[i])));
  let pasted = "";
  options.addEventListener("input", () => (pasted = ""));
  return {
    inputs: [at],
    element: element("fieldset", { class: "field wide" }, element("legend", {}, facts.titles[at]), options),
    read: () => [pasted || choices.filter((_, i) => boxes[i].checked).join(", ")],
    write([text]) {
      const ticks = text.split(",").map(headingKey);
      boxes.forEach((box, i) => (box.checked = ticks.includes(headingKey(choices[i]))));
      pasted = text;
    },
    say() {},
  };
}

function seriesField() {
  const box = element("textarea", { rows: 6, wrap: "off" });
  const counts = facts.pastedLayouts.map(([width]) => grouped(width)).join(" or ");
  const usual = `Paste a row or a column of ${counts} values in the order of training, or values with their names or wavelengths in any order.`;
  const field = labelledField(facts.pasted, seriesTitle(), box, usual);
  field.element.classList.add("wide");
  const line = (cells) => cells.map((cell) => `"${cell.replace(/"/g, '""')}"`.replace(/^"([^"\t\n]*)"$/, "$1")).join("\t");
  const names = facts.pasted.map((at) => model.inputs[at].name);
  return {
    ...field,
    read: () => (box.value.trim() ? readSeries(box.value) : names.map(() => "")),
    write: (cells) => (box.value = isBlank(cells) ? "" : `${line(names)}\n${line(cells)}`),
  };
}

function fieldFor(input, at) {
  if (input.kind === "category") return choiceField(at);
  if (input.kind === "ticks") return ticksField(at);
  // A phone's keypad for numbers has no minus sign, and no “<”.
  const isPlain = input.usual && input.usual[0] >= 0 && !input.words && model.limitFactors["<"] === 1;
  return labelledField([at], facts.titles[at], element("input", { type: "text", inputmode: isPlain ? "decimal" : "text" }), usualText(input));
}

const fields = [...(isPasted.size ? [seriesField()] : []), ...model.inputs.flatMap((input, at) => (isPasted.has(at) ? [] : [fieldFor(input, at)]))];
const fieldOf = new Map(fields.flatMap((field) => field.inputs.map((at) => [at, field])));
const form = { leftOut: new Set(), empty: [], options: {}, label: "" }; // the last two are those of a row that was opened

function readForm() {
  const cells = [];
  let decimal = form.options.decimal;
  for (const field of fields) {
    try {
      const texts = field.read();
      field.inputs.forEach((at, i) => (cells[at] = texts[i]));
      if (isPasted.has(field.inputs[0])) decimal ??= decimalMark(texts);
    } catch (error) {
      if (!(error instanceof PasteProblem)) throw error;
      field.say(error.message, "fault");
      return {};
    }
  }
  return { cells, options: { dayFirst: form.options.dayFirst ?? null, decimal } };
}

// Those that training did not come near, though not so far off that the case counts as unlike it.
function markUnusual(result) {
  const outside = [];
  facts.features.forEach((feature, at) => {
    const [usual, value] = [model.inputs[feature.input]?.usual, result.values[model.starts[at]]];
    if (!usual || isPasted.has(feature.input) || feature.categories.length || result.imputed[at]) return;
    if (value >= usual[0] && value <= usual[1]) return;
    fieldOf.get(feature.input).say(`${result.wild[at] ? "Far outside" : "Outside"} training's ${usual.join(" to ")}`, "doubt");
    if (!result.wild[at]) outside.push(model.features[at]);
  });
  return outside.length ? [`Outside the range of training: ${listed(outside)}.`] : [];
}

// Where a point may mark thousands, a typed 1.500 is as doubtful as 1,500.
function doubtfulPoints(cells, { decimal }) {
  if (decimal || facts.decimal !== ",") return [];
  const isDoubtful = (text, at) => model.inputs[at].kind === "number" && MAY_BE_THOUSANDS.test(text.trim()) && text.includes(".");
  return placesOf(cells.map(isDoubtful)).map((input) => {
    const text = cells[input].trim();
    return { input, text: `${quoted(text)} could be ${text.replace(".", "")} or ${text}0.` };
  });
}

function update() {
  // First, so that no fault can leave the last case's answer standing.
  showNoAnswer("Correct the marked value.");
  byId("accept").hidden = true;
  for (const field of fields) field.say("");
  const { cells, options } = readForm();
  if (!cells) return;
  const result = model.explain(cells, options);
  const problems = [...result.problems, ...doubtfulPoints(cells, options)];
  for (const { input, text } of problems) fieldOf.get(input).say(text, "fault");
  if (problems.length) return showNoAnswer(`Correct the value of ${listed(problems.map(({ input }) => facts.titles[input]), 5)}.`);
  form.empty = placesOf(cells.map((cell) => !cell.trim()));
  form.leftOut = new Set(form.empty.filter((at) => form.leftOut.has(at)));
  if (result.empty) return showNoAnswer("Enter the case's values, and the answer appears here.");
  const notes = markUnusual(result);
  if (form.leftOut.size < form.empty.length) {
    const missing = counted(form.empty.length, "missing values");
    showNoAnswer(`Still empty: ${listed(form.empty.map((at) => facts.titles[at]), 5)}. A missing value is imputed from training, which makes the answer less sure.`);
    Object.assign(byId("accept"), { hidden: false, textContent: `Calculate with ${missing}` });
    return;
  }
  if (form.empty.length > 1) notes.unshift(`Only ${grouped(cells.length - form.empty.length)} of the ${counted(cells.length, "values")} ${cells.length - form.empty.length > 1 ? "were" : "was"} given.`);
  showAnswer(result, cells, notes);
}

function fillForm(cells, label = "", options = {}) {
  for (const field of fields) field.write(field.inputs.map((at) => cells[at] ?? ""));
  byId("label").value = label;
  Object.assign(form, { leftOut: new Set(cells.keys()), options, label });
  update();
}

function stamp() {
  const label = byId("case").hidden ? "" : byId("label").value.trim();
  const now = new Date().toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
  fill("stamp", ...(label ? [element("b", {}, `Case: ${label}`), " · "] : []), now);
}

for (const field of fields) byId("fields").append(field.element);
byId("fields").addEventListener("input", (event) => {
  if (event.target.tagName === "TEXTAREA") form.options = {};
  if (form.label && byId("label").value === form.label) byId("label").value += " (changed)";
  update();
});
byId("accept").addEventListener("click", () => {
  form.leftOut = new Set(form.empty);
  update();
  byId("answer-title").focus();
});
byId("clear").addEventListener("click", () => {
  fillForm([]);
  byId("label").focus();
});
byId("print").addEventListener("click", () => print());
addEventListener("beforeprint", stamp);
