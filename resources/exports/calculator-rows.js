// Pasted rows, and their results as a table, on the clipboard or in a file.

const MOST_ROWS_SHOWN = 200;
const MOST_INPUTS_SHOWN = 12;
const TURN_MILLISECONDS = 60;
const allInputs = [...model.inputs.keys()];
let batch = null; // the rows in hand

function readRows(text) {
  const separator = separatorOf(text);
  const { header, rows, width, places } = arrange(gridOf(text, separator), allInputs, facts.layouts);
  if (!rows.length) throw new PasteProblem("This is only a header. Paste the rows with it.");
  const cells = rows.map((row) => places.map((at) => row[at] ?? ""));
  let decimal = byId("decimal").value;
  try {
    decimal ||= decimalMark(cells.flatMap(numberCells));
  } catch (error) {
    throw new PasteProblem(`${error.message} Choose under “Numbers” how these are written.`);
  }
  const options = { decimal, dayFirst: { day: true, month: false }[byId("day-first").value] ?? null };
  if (!header) {
    refuseOtherAxis(facts.pasted.map((at) => parseFloat(cells[0][at].replace(",", "."))));
    refuseStrangeHeader(model.predict(cells[0], options));
  }
  return { header, rows, width, places, cells, options, results: [] };
}

// Or its wavelengths would be taken for a case, and the spectra below them for ones on the model's axis.
function refuseOtherAxis(firstRow) {
  const directions = firstRow.slice(1).map((value, at) => Math.sign(value - firstRow[at]));
  if (firstRow.length >= FEWEST_FOR_A_CURVE && Math.abs(sum(directions)) === directions.length) {
    const names = listed(facts.pasted.map((at) => model.inputs[at].name), 3);
    throw new PasteProblem(`The first row looks like an axis, but not the model's, which has ${names}. This page does not resample. If the row is a case, put the model's names above it.`);
  }
}

// Or the columns under a header in other words would be taken by their order.
function refuseStrangeHeader({ problems, unseen = [] }) {
  const canBeWrong = model.inputs.filter((input) => input.kind === "number" || input.kind === "date" || input.is_closed).length;
  if (canBeWrong ? 2 * problems.length > canBeWrong : 2 * sum(unseen) > allInputs.length) {
    throw new PasteProblem("The first row has neither the model's column names nor values that fit them in order. Give the columns the names that are listed.");
  }
}

function resultOf({ rows, width, cells, options }, at) {
  if (isBlank(rows[at])) return { problem: "No values." };
  if (rows[at].length !== width) return { problem: `This row has ${counted(rows[at].length, "cells")}, and the first has ${grouped(width)}.` };
  const result = model.predict(cells[at], options);
  const problems = result.problems.slice(0, 3).map(({ input, text }) => `${facts.titles[input]}: ${text}`);
  if (result.empty || problems.length) return { problem: problems.join(" ") || "No values." };
  const { answer, probabilities = [], close, unusual, excluded } = result;
  return { answer: model.answers[answer], probabilities, close, unusual, excluded, imputed: markedNames(result.imputed), unseen: markedNames(result.unseen) };
}

// In short turns, so that the page stays alive and newer text can take over.
async function calculateRows() {
  const text = byId("pasted").value;
  batch = null;
  for (const id of ["summary", "results", "copied"]) fill(id);
  byId("outputs").hidden = true;
  if (!text.trim()) return;
  let own;
  try {
    own = batch = readRows(text);
  } catch (error) {
    if (!(error instanceof PasteProblem)) throw error;
    return fill("summary", paragraph(error.message, "warning"));
  }
  for (let began = Date.now(); own.results.length < own.rows.length; ) {
    own.results.push(resultOf(own, own.results.length));
    if (Date.now() - began < TURN_MILLISECONDS) continue;
    fill("summary", paragraph(`Calculating row ${grouped(own.results.length)} of ${grouped(own.rows.length)}…`));
    await new Promise((resume) => setTimeout(resume));
    if (batch !== own) return;
    began = Date.now();
  }
  showRows(own);
}

function rowsSummary({ results }) {
  const [, close, unusual] = facts.headings;
  const count = (key) => results.filter((result) => result[key]).length;
  const kinds = { problem: "without a result", excluded: facts.outside, close, unusual, imputed: "with missing values", unseen: "with unseen categories" };
  const parts = Object.entries(kinds).flatMap(([key, words]) => (count(key) ? [`${grouped(count(key))} ${words}`] : []));
  return `${[`${counted(results.length - count("problem"), "rows")} calculated`, ...parts].join("; ")}.`;
}

function showRows(own) {
  const { header, rows, width, places, cells, results, options } = own;
  const [, close, unusual] = facts.headings;
  const naming = [...Array(width).keys()].find((at) => header && !places.includes(at));
  const inputs = allInputs.slice(0, MOST_INPUTS_SHOWN);
  const classes = model.classes.length <= MOST_CLASSES ? model.classes : [];
  const lines = results.slice(0, MOST_ROWS_SHOWN).map((result, at) => {
    const name = naming === undefined ? [] : [rows[at][naming] ?? ""];
    const open = element("button", { type: "button", class: "link", "aria-label": `Open row ${at + 1}` }, String(at + 1));
    open.addEventListener("click", () => {
      fillForm(cells[at], [`Row ${at + 1}`, ...name.map((text) => `${header[naming]}: ${text}`)].join(", "), options);
      showView("case");
      byId("answer-title").focus();
    });
    const notes = [result.problem, result.excluded && facts.outside, result.close && close, result.unusual && unusual, result.imputed && `imputed: ${result.imputed}`, result.unseen && `unseen category: ${result.unseen}`];
    const shares = classes.map((_, label) => (result.problem ? "" : probabilityText(result.probabilities[label])));
    const answer = result.problem ? "No result" : element("b", {}, result.answer);
    return [rows[at].length === width ? open : String(at + 1), ...name, answer, ...shares, notes.filter(Boolean).join("; "), ...inputs.map((input) => cells[at][input])];
  });
  const headings = ["Row", ...(naming === undefined ? [] : [header[naming]]), "Answer", ...classes.map((name) => `p(${name})`), "Notes"];
  const order = width === places.length ? "the order listed above" : "the order of the training file";
  const notes = [
    options.decimal && `Numbers were read with a decimal ${options.decimal === "," ? "comma" : "point"}.`,
    "Choose a row's number to see why.",
    lines.length < results.length && `The first ${lines.length} rows are shown; copying and saving give all.`,
  ];
  fill(
    "summary",
    paragraph(rowsSummary(own), "headline"),
    ...paragraphs([!header && `There is no header, so the columns were taken in ${order}. Check below that each value stands under its name.`], "warning"),
    ...paragraphs([facts.foundNothing && facts.cautions.chance], "warning"),
    paragraph(notes.filter(Boolean).join(" "), "muted"),
  );
  fill("results", table("Results", [...headings, ...inputs.map((at) => facts.titles[at])], lines));
  byId("outputs").hidden = false;
}

// A spreadsheet would run a text that begins like a formula.
const asText = (cell) => (/^\s*[=+\-@]|^[\t\r]/.test(cell) && !IS_NUMBER.test(cell.trim()) ? `'${cell}` : cell);

// The pasted cells and then the results, with the decimal mark of the pasted numbers.
function resultsText({ header, rows, width, places, results, options }, separator) {
  const [predicted, ...flags] = facts.headings;
  const added = [predicted, ...flags, ...model.classes.map((name) => `p(${name})`), ...(facts.outside ? [facts.outside] : []), "problem"];
  const names = header ?? [...Array(width).keys()].map((at) => `column ${at + 1}`);
  if (!header) places.forEach((at, input) => (names[at] = model.inputs[input].name));
  const lines = results.map((result, at) => {
    const own = names.map((_, column) => rows[at][column] ?? "");
    if (result.problem) return [...own, ...added.slice(1).fill(""), result.problem];
    const shares = result.probabilities.map((share) => share.toFixed(6).replace(".", writesCommas(options) ? "," : "."));
    const [close, unusual, excluded] = [result.close, result.unusual, result.excluded].map((flag) => (flag ? "yes" : "no"));
    return [...own, result.answer, close, unusual, result.imputed, result.unseen, ...shares, ...(facts.outside ? [excluded] : []), ""];
  });
  const field = (cell) => (/["\r\n\t;]/.test(cell) || cell.includes(separator) ? `"${cell.replace(/"/g, '""')}"` : cell);
  const headings = [...names.map((name) => (added.includes(name) ? `${name} (2)` : name)), ...added];
  return [headings, ...lines].map((line) => `${line.map(asText).map(field).join(separator)}\r\n`).join("");
}

const writesCommas = ({ decimal }) => (decimal ? decimal === "," : usesDecimalComma);

async function copyResults() {
  try {
    await navigator.clipboard.writeText(resultsText(batch, "\t"));
    fill("copied", `Copied ${counted(batch.rows.length, "rows")} with their results.`);
  } catch {
    fill("copied", "This browser does not allow copying. Save the results instead.");
  }
}

function saveResults() {
  const text = resultsText(batch, writesCommas(batch.options) ? ";" : ",");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: "predictions.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function showView(shown) {
  for (const view of ["case", "rows"]) {
    byId(view).hidden = view !== shown;
    byId(`show-${view}`).setAttribute("aria-pressed", view === shown);
  }
}

for (const id of ["pasted", "decimal", "day-first"]) byId(id).addEventListener("input", calculateRows);
for (const view of ["case", "rows"]) byId(`show-${view}`).addEventListener("click", () => showView(view));
byId("clear-rows").addEventListener("click", () => {
  for (const id of ["pasted", "decimal", "day-first"]) byId(id).value = "";
  calculateRows();
});
byId("copy").addEventListener("click", copyResults);
byId("save").addEventListener("click", saveResults);
fill("needed", `With a header, the columns may be in any order, among others. Without one, the order is ${listed(model.inputs.map((input) => input.name), 20)}.`);
update();
showView("case");
byId("views").hidden = false;
byId("no-script").hidden = true;
