// The graph's results in words and in rounded steps. The tests hold these to the window's.

const MOST_STEPS = 14;
const MOST_TOLD = 3;
const hasClasses = model.classes.length > 0;

// A corrected spectrum takes a missing band from its neighbours.
const isImputed = (result, at) => (facts.features[at].isRaw ? result.imputed[at] : !result.known[model.starts[at]]);

// The value of a feature as the model has it: recoded, derived or corrected.
function caseText(result, cells, at) {
  const feature = facts.features[at];
  const typed = feature.input === null ? "" : cells[feature.input].trim();
  if (isImputed(result, at)) return "unknown";
  if (!feature.categories.length) return valueText(feature, result.values[model.starts[at]], true);
  if (result.unseen[at] || result.pooled[at]) return typed || "unknown";
  const shares = result.values.slice(model.starts[at], model.starts[at] + feature.levels);
  return feature.categories[shares.findIndex((share) => share > 0.5)] ?? "unknown";
}

function partName(result, cells, { name, features, medians, lower, higher, smaller }) {
  if (!medians) return `${facts.features[features[0]].name}${NBSP}=${NBSP}${caseText(result, cells, features[0])}`;
  const departures = features.map((at, i) => result.values[model.starts[at]] - medians[i]);
  if (2 * Math.abs(sum(departures)) <= sum(departures.map(Math.abs))) return name;
  const ratio = 1 + sum(departures) / sum(medians);
  return `${name} (${ratio > 0 && ratio < 1 ? smaller : sum(departures) > 0 ? higher : lower})`;
}

function markedNames(flags) {
  const names = placesOf(flags).map((at) => model.features[at]);
  return [...names.slice(0, 5), ...(names.length > 5 ? ["and more"] : [])].join(", ");
}

function cautionsFor(result) {
  const wild = listed(placesOf(result.wild).map((at) => model.features[at]));
  const applying = {
    excluded: result.excluded,
    chance: facts.foundNothing,
    unusual: result.unusual,
    wild,
    residual: result.residual && !wild,
    close: result.close,
    imputed: markedNames(result.imputed),
    unseen: markedNames(result.unseen),
    pooled: markedNames(result.pooled),
  };
  return Object.entries(applying).flatMap(([key, names]) => (names ? [facts.cautions[key].replace("{}", () => names)] : []));
}

function headline(result) {
  const undecided = result.answer === model.classes.length ? "Undecided: " : "";
  return `${undecided}${quoted(model.classes[result.label])} is ${probabilityText(result.probabilities[result.label])} likely`;
}

// Why the answer is what it is, where the probabilities and the prototypes do not both point to it.
function ruleSentence({ label, probabilities, winner }) {
  const name = (at) => quoted(model.classes[at]);
  const [plain, likeliest] = [facts.labels[winner], probabilities.indexOf(Math.max(...probabilities))];
  let opening = `By the winning prototype alone it would be ${name(plain)}, but`;
  if (probabilities[likeliest] > probabilities[label]) {
    opening = `${name(likeliest)} is likelier, at ${probabilityText(probabilities[likeliest])}, but`;
  } else if (plain === label) {
    return "";
  }
  const hasThreshold = facts.threshold !== null;
  if (!hasThreshold && !facts.hasCosts) {
    const isRarer = facts.shares && facts.shares[label] < facts.shares[likeliest];
    return `${opening} the answer goes by the winning prototype${isRarer ? ", which here favours the rarer class" : ""}.`;
  }
  const threshold = `its threshold of ${facts.thresholdText}`;
  if (hasThreshold && facts.positive === label) return `${opening} ${name(label)} reaches ${threshold}.`;
  if (hasThreshold && facts.positive === (likeliest === label ? plain : likeliest)) return `${opening} that is under ${threshold}.`;
  if (!facts.hasCosts) return `${opening} with a threshold set, the probabilities decide.`;
  return `${opening} given the costs of mistakes, ${name(label)} is the safer answer.`;
}

// Each to the nearest whole number, but for the few that must go the other way.
function roundedToTotal(values, total) {
  const sizes = values.map(rounded);
  const lacking = total - sum(sizes);
  const direction = Math.sign(lacking);
  const errors = values.map((value, at) => {
    const moved = sizes[at] + direction;
    return value ? Math.abs(moved - value) + (Math.abs(value) < 0.25) + (moved * value < 0) : Number.MAX_VALUE;
  });
  const order = [...values.keys()].sort((a, b) => errors[a] - errors[b]);
  for (const at of order.slice(0, Math.abs(lacking))) sizes[at] += direction;
  return sizes;
}

const strongestFirst = (pushes) => [...pushes.keys()].sort((a, b) => Math.abs(pushes[b]) - Math.abs(pushes[a]));

// From how common the class is to the case's probability of it. Sizes are counted in their last digit.
class Waterfall {
  constructor(result, cells) {
    const pushes = facts.parts.map(({ features }) => sum(features.map((at) => result.pushes[at])));
    const name = (at) => partName(result, cells, facts.parts[at]);
    const isUnknown = facts.parts.map(({ features }) => features.every((at) => isImputed(result, at) || result.unseen[at]));
    const [order, unknown] = [strongestFirst(pushes), placesOf(isUnknown)];
    const rest = order.filter((at) => !isUnknown[at]);
    const top = rest.splice(0, rest.length <= MOST_STEPS ? MOST_STEPS : MOST_STEPS - 1);
    const strongest = Math.abs(pushes[order[0]]);
    this.decimals = Number((strongest > 0 && strongest < 0.02) || result.start < 0.01);
    this.whole = 10 ** (2 + this.decimals);
    this.className = model.classes[result.label];
    [this.start, this.end] = [result.start, result.end].map((share) => rounded(this.whole * share));
    const exact = [result.constant, ...[rest, unknown, ...top.map((at) => [at])].map((places) => sum(places.map((at) => pushes[at])))];
    const [constant, others, ofUnknown, ...sizes] = roundedToTotal(exact.map((push) => this.whole * push), this.end - this.start);
    this.constant = constant;
    this.largest = top.map((at, i) => ({ name: name(at), size: sizes[i] })).sort((a, b) => Math.abs(b.size) - Math.abs(a.size));
    this.steps = constant ? [{ name: `Before any ${facts.noun}`, size: constant }] : [];
    this.steps.push(...this.inOrder());
    if (rest.length) this.steps.push({ name: counted(rest.length, `other ${facts.noun}s`), size: others });
    if (unknown.length) {
      this.steps.push({ name: unknown.length > 1 ? counted(unknown.length, "unknown values") : name(unknown[0]), size: ofUnknown });
    }
  }

  // A step that would pass 0 or 100 % waits for those that go the other way.
  *inOrder() {
    const left = [...this.largest];
    for (let total = this.start + this.constant; left.length; ) {
      const fitting = left.findIndex(({ size }) => size && total + size >= 0 && total + size <= this.whole);
      const [step] = left.splice(Math.max(fitting, 0), 1);
      total += step.size;
      yield step;
    }
  }

  figure(size) {
    return (Math.abs(size) / 10 ** this.decimals).toFixed(this.decimals);
  }

  signed(size) {
    return `${size > 0 ? "+" : size ? "−" : ""}${this.figure(size)}`;
  }

  percent(size) {
    return `${size === 0 || size === this.whole ? "about " : ""}${this.figure(size)}${NBSP}%`;
  }

  get sentence() {
    const [name, start] = [quoted(this.className), this.percent(this.start)];
    const opening = facts.shares
      ? `${name} is ${start} of the training rows.`
      : `This older model does not record how common ${name} is, so each class starts at ${start}.`;
    const told = this.largest.slice(0, MOST_TOLD).filter(({ size }) => size);
    const clauses = this.constant ? [{ name: "the model", size: this.constant, ending: ` before any ${facts.noun}` }, ...told] : [...told];
    const rest = this.end - this.start - sum(clauses.map(({ size }) => size));
    if (rest) clauses.push({ name: told.length ? "the rest" : `the sum of all ${facts.noun}s`, size: rest });
    if (!clauses.length) return `${opening} No ${facts.noun} moves this case from there.`;
    const phrases = clauses.map(({ name, size, ending = "" }, at) => {
      const unit = at ? "" : Math.abs(size) === 1 && !this.decimals ? " point" : " points";
      return `${name} ${size >= 0 ? "adds" : "takes away"} ${this.figure(size)}${unit}${ending}`;
    });
    return `${opening} From there, ${joined(phrases)}, which makes ${this.percent(this.end)}.`;
  }
}
