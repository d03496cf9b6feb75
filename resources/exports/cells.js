// From the texts of a case's cells to the inputs of a model's graph. What is in doubt is a problem, and never a guess.

class CellProblem extends Error {}

const PLAIN_NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const MARKED_NUMBER = /^([<>]=?|[\u2264\u2265])? *([-+]?)([\d.,]+(?:[ ']\d[\d.,]*)*)(e[-+]?\d+)? ?(.*)$/i;
const DIGITS = /^((\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d*)?|\.\d+)$/;
const DURATION = /^\d+(:[0-5]\d){1,2}([.,]\d+)?$/;
const DATE = /^(\d{1,4})([-./])(\d{1,2})\2(\d{1,4})(?:[ T](\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?$/;

// The same for labels that differ only in case, width, spacing, a final full stop or a number's spelling.
function loosely(text) {
  if (PLAIN_NUMBER.test(text)) return String(Number(text));
  const spaced = text.normalize("NFKC").replace(/[\s_]+/g, " ").trim();
  const letters = spaced.toUpperCase().toLowerCase().replace(/ /g, "");
  if (PLAIN_NUMBER.test(letters)) return spaced;
  const key = letters.replace(/\.$/, "");
  return key === "true" ? "1" : key === "false" ? "0" : key;
}

function readNumber(model, input, text, decimal) {
  if (input.unit === "s" && DURATION.test(text)) {
    return text.replace(",", ".").split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0);
  }
  const match = MARKED_NUMBER.exec(text.normalize("NFKC").replace(/[\u2212\u2013]/g, "-").replace(/\u2019/g, "'"));
  const [, limit, sign, digits = "", exponent = "", unit] = match || [];
  const value = (form) => (DIGITS.test(form) ? Number(sign + form.replace(/[, ']/g, "") + exponent) : NaN);
  const byPoint = value(digits);
  const byComma = value(digits.replace(/[.,]/g, (mark) => (mark === "." ? "," : ".")));
  const readings = (decimal === "," ? [byComma, byPoint] : [byPoint, byComma]).filter(Number.isFinite);
  const endings = [` ${unit}`, `(${unit})`, `[${unit}]`];
  const title = `${input.name} ${input.unit || ""}`.normalize("NFKC").trim();
  if (!readings.length || (unit && !endings.some((ending) => title.endsWith(ending)))) {
    throw new CellProblem("is not a number");
  }
  if (!decimal && digits.includes(",") && readings.length > 1 && byPoint !== byComma) {
    throw new CellProblem(`could be ${byPoint} or ${byComma}`);
  }
  const factor = limit ? model.limitFactors[/[<\u2264]/.test(limit) ? "<" : ">"] : 1;
  return factor === null ? null : readings[0] * factor;
}

function readDate(text, dayFirst) {
  const [, a = "", mark, b, c = "", hours = 0, minutes = 0, seconds = 0] = DATE.exec(text) || [];
  const orders = a.length === 4 ? [[a, b, c]] : c.length === 4 ? [[c, b, a], ...(mark === "." ? [] : [[c, a, b]])] : [];
  const days = orders.flatMap(([year, month, day]) => {
    const date = new Date(`${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}T00:00Z`);
    return date.getUTCDate() === Number(day) && hours < 24 ? [date / 864e5] : [];
  });
  if (!days.length) throw new CellProblem("is not a date such as 2024-01-31");
  if (days.length > 1 && days[0] !== days[1] && typeof dayFirst !== "boolean") {
    throw new CellProblem("could have the day or the month first; write it as 2024-01-31");
  }
  return days[dayFirst === false ? days.length - 1 : 0] + (hours * 3600 + minutes * 60 + Number(seconds)) / 86400;
}

// A function from a cell's text to its code, or to its numbers, of which null is missing.
function cellReader(model, input) {
  if (input.kind === "category") {
    const exact = new Map(input.codes);
    const loose = new Map();
    for (const [label, code] of input.codes.filter(([, code]) => code !== model.missingCode)) {
      const key = loosely(label);
      loose.set(key, (loose.get(key) ?? code) === code ? code : model.unseenCode);
    }
    return (text) => {
      const code = exact.get(text) ?? loose.get(loosely(text)) ?? model.unseenCode;
      if (input.is_closed && code === model.unseenCode) throw new CellProblem("is not one of the known answers");
      return code;
    };
  }
  const words = new Map(input.words);
  if (input.kind === "ticks") {
    return (text) => {
      const ticks = text.split(",").map((tick) => loosely(tick.trim()));
      const isMissing = !text || words.has(text.toLowerCase());
      return input.choices.map((option) => (isMissing ? null : Number(ticks.includes(loosely(option)))));
    };
  }
  return (text, { decimal, dayFirst = model.dayFirst }) => {
    const word = text.toLowerCase();
    if (words.has(word)) return [words.get(word)];
    if (model.missingWords.includes(word)) return [null];
    if (input.serial_of_1970 && PLAIN_NUMBER.test(text)) return [text - input.serial_of_1970];
    return [input.kind === "date" ? readDate(text, dayFirst) : readNumber(model, input, text, decimal)];
  };
}

// `cells` has a text for each input. The options are `decimal` ("." or ",") and `dayFirst`, where those are known.
function withCells(model, predict, explain) {
  const readers = model.inputs.map((input) => cellReader(model, input));
  const taking = (compute) => (cells, options = {}) => {
    const [numbers, codes, problems] = [[], [], []];
    const texts = readers.map((_, i) => String(cells[i] ?? "").normalize("NFC").replace(/\u00a0/g, " ").trim());
    texts.forEach((text, i) => {
      try {
        const read = readers[i](text, options);
        if (Array.isArray(read)) numbers.push(...read);
        else codes.push(read);
      } catch (error) {
        if (!(error instanceof CellProblem)) throw error;
        problems.push({ input: i, text: `\u201c${text}\u201d ${error.message}.` });
      }
    });
    const empty = !problems.length && numbers.every((x) => x === null) && codes.every((x) => x === model.missingCode);
    if (empty || problems.length) return { empty, problems };
    return { empty, problems, ...compute(numbers.map(Number), numbers.map((x) => Number(x !== null)), codes) };
  };
  return { ...model, predict: taking(predict), explain: taking(explain) };
}
