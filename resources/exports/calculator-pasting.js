// From pasted text to the cells of the model's inputs. What is in doubt is a problem, and never a guess.

class PasteProblem extends Error {}

const IS_NUMBER = /^[-+\u2212]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?$/i;
const MAY_BE_THOUSANDS = /^[1-9]\d{0,2}[.,]\d{3}$/;

function separatorOf(text) {
  const line = text.trimStart().split("\n", 1)[0].replace(/"[^"]*"/g, "q");
  if (text.includes("\t")) return "\t";
  if (line.includes(";")) return ";";
  const words = line.trim().split(/ +/);
  const isList = words.length > 1 && words.every((word) => IS_NUMBER.test(word) && !word.endsWith(","));
  if (model.inputs.length === 1) return "\t"; // “1,5” and “1 500” are then single numbers
  return isList ? " " : line.includes(",") ? "," : "\t";
}

// Empty lines between rows stay, so that the results can be pasted back beside them.
function splitCells(text, separator) {
  if (separator === " ") text = text.replace(/ +/g, " ").replace(/^ | $/gm, "");
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\n]*))(${separator}|\n|$)`, "y");
  const rows = [[]];
  for (let end = "\n"; end; ) {
    const [, inQuotes, plain, mark] = cell.exec(text);
    rows[rows.length - 1].push(plain ?? inQuotes.replace(/""/g, '"'));
    if ((end = mark) === "\n") rows.push([]);
  }
  while (rows.length && isBlank(rows[rows.length - 1]) && rows[rows.length - 1].length === 1) rows.pop();
  while (rows.length && isBlank(rows[0]) && rows[0].length === 1) rows.shift();
  return rows;
}

const isBlank = (row) => row.every((cell) => !cell.trim());
const gridOf = (text, separator) => splitCells(text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"), separator);

// Case, spacing and a number's spelling do not matter. The letters of a unit keep their case: mM is not mm.
function headingKey(text) {
  const name = text.normalize("NFKC").trim();
  if (/^-?\d+([.,]\d+)?$/.test(name)) return String(Number(name.replace(",", ".")));
  return name.replace(/[\s_]+/g, "").replace(/^[^([]*/, (bare) => bare.toLowerCase());
}

// For each wanted input, the columns whose heading names it.
function columnsNamed(headings, wanted) {
  const indexed = (key) => {
    const places = new Map();
    headings.forEach((heading, at) => places.set(key(heading), [...(places.get(key(heading)) ?? []), at]));
    return (name) => places.get(key(name));
  };
  const [exact, loose] = [indexed((name) => name.trim()), indexed(headingKey)];
  return wanted.map((at) => [...facts.aliases[at].map(exact), ...facts.aliases[at].map(loose)].find(Boolean) ?? []);
}

function placesByHeader(found, wanted, headings) {
  const names = (test) => wanted.filter((_, i) => test(found[i])).map((at) => model.inputs[at].name);
  const [lacking, twice] = [names((places) => !places.length), names((places) => places.length > 1)];
  if (lacking.length) {
    const used = new Set(found.flat());
    const others = headings.filter((heading, at) => heading.trim() && !used.has(at));
    const theirs = others.length ? ` It has ${listed(others, 5)} besides.` : "";
    throw new PasteProblem(
      `The header lacks ${listed(lacking, 5)}.${theirs} Each column needs the model's name and unit; one that was not measured may be empty.`,
    );
  }
  if (twice.length) throw new PasteProblem(`The header has ${listed(twice)} more than once. Keep one.`);
  if (new Set(found.flat()).size < wanted.length) {
    throw new PasteProblem("One heading fits two of the model's columns. Write the names exactly as they are listed.");
  }
  return found.flat();
}

// A few numbers may equal the names of bands by chance, but not most of them.
function isHeader(found, wanted) {
  const named = wanted.filter((_, i) => found[i].length);
  return 2 * named.length > wanted.length || named.some((at) => !IS_NUMBER.test(model.inputs[at].name));
}

// The header if there is one, the rows, and the place in a row of each wanted input.
function arrange(grid, wanted, layouts) {
  const found = columnsNamed(grid[0], wanted);
  if (isHeader(found, wanted)) {
    return { header: grid[0], rows: grid.slice(1), width: grid[0].length, places: placesByHeader(found, wanted, grid[0]) };
  }
  const width = grid[0].length;
  const places = new Map(layouts).get(width);
  if (!places) {
    const widths = layouts.map(([each]) => grouped(each)).join(" or ");
    throw new PasteProblem(
      `The first row names none of the model's columns, and has ${counted(width, "values")}. Add a header, or give ${widths} values in the order of training.`,
    );
  }
  return { header: null, rows: grid, width, places };
}

// 1,500 and 1.500 mean what the other numbers show. Without any, a point is a decimal one only where that is usual.
function decimalMark(texts) {
  const shown = new Set();
  let doubtful;
  for (const text of texts) {
    const [digits = ""] = /[\d.,]*[.,]\d+/.exec(text) ?? [];
    const marks = digits.replace(/\d/g, "");
    if (MAY_BE_THOUSANDS.test(digits) && !/\de/i.test(text)) doubtful = doubtful?.includes(",") ? doubtful : digits;
    else if (marks) shown.add(marks.length === 1 || marks[0] !== marks.slice(-1) ? marks.slice(-1) : marks[0] === "." ? "," : ".");
  }
  if (shown.size === 1) return [...shown][0];
  if (!doubtful) return undefined;
  if (!shown.size && !doubtful.includes(",") && facts.decimal !== "," && !usesDecimalComma) return ".";
  const [large, small] = [doubtful.replace(/[.,]/, ""), Number(doubtful.replace(",", "."))];
  throw new PasteProblem(`${quoted(doubtful)} could be ${large} or a decimal number near ${Math.round(small)}.`);
}

const usesDecimalComma = (1.5).toLocaleString().includes(",");
const numberCells = (cells) => cells.filter((_, at) => model.inputs[at].kind === "number");

// One case's values for the inputs that are pasted and not typed: a row or a column, with or without their names.
function readSeries(text) {
  const lines = text.trim().split("\n").length;
  const separator = separatorOf(text);
  // Many lines such as “0,125” are one column with decimal commas.
  const isColumn = separator === "," && lines > 2 && text.trim().split("\n").every((line) => /^\s*([-+]?\d+(,\d+)?(e[-+]?\d+)?)?\s*$/i.test(line));
  let grid = gridOf(text, isColumn ? "\t" : separator);
  if (grid.length > 2 && grid[0].length <= 2) grid = grid[0].map((_, at) => grid.map((row) => row[at] ?? ""));
  if (grid.length === 2 && !isHeader(columnsNamed(grid[0], facts.pasted), facts.pasted)) {
    const names = listed(facts.pasted.map((at) => model.inputs[at].name), 3);
    throw new PasteProblem(`This is two series, or its axis is not the model's, which has ${names}.`);
  }
  const { rows, width, places } = arrange(grid, facts.pasted, facts.pastedLayouts);
  if (rows.length !== 1) throw new PasteProblem(`This has ${counted(rows.length, "cases")}. Paste one here, or several under “Pasted rows”.`);
  if (rows[0].length !== width) throw new PasteProblem(`This has ${counted(width, "names")} and ${counted(rows[0].length, "values")}.`);
  return places.map((at) => rows[0][at]);
}
