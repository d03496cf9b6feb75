// Names and numbers in a sentence, as LVQ Studio writes them.

const NBSP = "\u00a0";
const quoted = (name) => `“${name}”`;
const grouped = (number) => number.toLocaleString("en-GB");
const counted = (count, plural) => `${grouped(count)} ${count === 1 ? plural.replace(/s$/, "") : plural}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const placesOf = (flags) => flags.flatMap((flag, at) => (flag ? [at] : []));

function joined(parts) {
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts[parts.length - 1]}` : parts.join("");
}

function listed(names, most = 8) {
  const more = names.length > most ? [`${grouped(names.length - most)} more`] : [];
  return joined([...names.slice(0, most).map(quoted), ...more]);
}

// A half goes to the even neighbour, as in the window.
function rounded(x) {
  const near = Math.round(x);
  return near - x === 0.5 && near % 2 ? near - 1 : near;
}

// Rounding must not claim certainty.
function probabilityText(probability) {
  if (probability < 0.01 || probability > 0.99) return `${probability > 0.5 ? "over 99" : "under 1"}${NBSP}%`;
  return `${rounded(100 * probability)}${NBSP}%`;
}

function valueText(feature, value, mayBeExact) {
  if (typeof value === "string") return value;
  if (feature.isDate) return new Date(rounded(value) * 864e5).toISOString().slice(0, 10);
  let digits = String(value);
  if (!mayBeExact || digits.length > 6) {
    const size = Math.abs(value);
    const short = Number(value.toPrecision(3));
    digits = size >= 100 && size < 1e15 ? grouped(rounded(value)) : size && size < 1e-4 ? short.toExponential() : String(short);
  }
  return feature.unit && feature.isRaw ? `${digits}${NBSP}${feature.unit}` : digits;
}
