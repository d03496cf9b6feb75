// One case's answer, with its reasons and the prototypes beside it.

const [FEWEST_CLASSES, MOST_CLASSES] = [4, 10];
const MOST_COMPARED = 14;
const FEWEST_FOR_A_CURVE = 16;
const isPasted = new Set(facts.pasted);

function showNoAnswer(text) {
  fill("verdict", paragraph("No result yet", "headline"), paragraph(text, "muted"));
  for (const id of ["probabilities", "values", "steps", "prototypes"]) fill(id);
  for (const id of ["print", "entered", "why", "beside"]) byId(id).hidden = true;
}

function showAnswer(result, cells, notes) {
  const isUndecided = hasClasses && result.answer === model.classes.length;
  fill(
    "verdict",
    paragraph(isUndecided ? "Undecided" : model.answers[result.answer], "answer"),
    paragraph(hasClasses ? headline(result) : "The nearest unit of the map", "headline"),
    ...paragraphs([hasClasses && ruleSentence(result)]),
    ...paragraphs([[...notes, ...cautionsFor(result)].join(" ")], "warning"),
  );
  if (hasClasses) {
    fill("probabilities", ...probabilityBars(result));
    fill("steps", ...waterfallBars(new Waterfall(result, cells)));
  }
  fill("values", enteredValues(cells));
  fill("prototypes", ...besidePrototypes(result, cells));
  for (const id of ["print", "entered", "beside", ...(hasClasses ? ["why"] : [])]) byId(id).hidden = false;
}

function probabilityBars({ probabilities, label, answer }) {
  const hasThreshold = (at) => facts.threshold !== null && at === facts.positive;
  const likeliest = strongestFirst(probabilities).filter((at, rank) => rank < FEWEST_CLASSES || (rank < MOST_CLASSES && probabilities[at] >= 0.01));
  const shown = [...probabilities.keys()].filter((at) => likeliest.includes(at) || at === label || hasThreshold(at));
  const lines = shown.map((at) => ({
    name: model.classes[at],
    text: probabilityText(probabilities[at]),
    spans: [[0, probabilities[at], at === answer ? "for" : ""], ...(hasThreshold(at) ? [[facts.threshold, facts.threshold, "threshold"]] : [])],
    isStrong: at === answer,
  }));
  const notes = [
    shown.length < probabilities.length && `These are ${shown.length} of the ${grouped(probabilities.length)} classes; the others are less likely.`,
    facts.threshold !== null && "The line marks the threshold.",
  ];
  return [bars("Predicted probabilities", lines), ...paragraphs(notes, "muted")];
}

function waterfallBars(waterfall) {
  const { start, end, whole } = waterfall;
  const total = (name, size) => ({ name, text: waterfall.percent(size), spans: [[0, size / whole, ""]], isStrong: true });
  let reached = start;
  const steps = waterfall.steps.map(({ name, size }) => {
    const span = [reached / whole, (reached += size) / whole, size > 0 ? "for" : size ? "against" : ""];
    return { name: name.replace(`${NBSP}=${NBSP}`, " = "), text: waterfall.signed(size), spans: [span] };
  });
  const first = total(facts.shares ? "Share of the training rows" : "All classes alike", start);
  return [paragraph(waterfall.sentence), bars("Pushes", [first, ...steps, total(`Probability of ${waterfall.className}`, end)])];
}

// For the printed page, as they were entered.
function enteredValues(cells) {
  const typed = [...cells.keys()].filter((at) => !isPasted.has(at));
  const pairs = typed.map((at) => [facts.titles[at], choiceText(model.inputs[at], cells[at].trim()) || "missing"]);
  if (isPasted.size) pairs.push([seriesTitle(), `${counted(facts.pasted.filter((at) => cells[at].trim()).length, "values")}, pasted`]);
  return element("dl", {}, ...pairs.map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text))));
}

function choiceText(input, choice) {
  const meaning = new Map(input.meanings).get(choice);
  return meaning ? `${choice} (${meaning})` : choice;
}

function seriesTitle() {
  const [first, last] = [facts.pasted[0], facts.pasted[facts.pasted.length - 1]].map((at) => quoted(model.inputs[at].name));
  return isPasted.size > 1 ? `Values from ${first} to ${last}` : `Value at ${first}`;
}

// The nearest of the answer's class, and the nearest of another.
function nearestPrototypes({ distances, label, winner }) {
  const order = [...distances.keys()].sort((a, b) => distances[a] - distances[b]);
  const own = hasClasses ? order.find((at) => facts.labels[at] === label) : winner;
  const rival = order.find((at) => (hasClasses ? facts.labels[at] !== label : at !== own));
  return [own, rival].filter((at) => at !== undefined);
}

function besidePrototypes(result, cells) {
  const nearest = nearestPrototypes(result);
  const shown = nearest.filter((at) => facts.prototypes[at]);
  const bands = new Set(facts.parts.flatMap((part) => (part.medians ? part.features : [])));
  const hasCurves = bands.size >= FEWEST_FOR_A_CURVE;
  const order = (hasClasses ? strongestFirst(result.pushes) : [...facts.features.keys()]).filter((at) => !(hasCurves && bands.has(at)));
  const names = ["This case", ...shown.map((at) => model.prototypes[at])];
  const rows = order.slice(0, MOST_COMPARED).map((at) => {
    const feature = facts.features[at];
    const texts = [caseText(result, cells, at), ...shown.map((each) => valueText(feature, facts.prototypes[each][at]))];
    if (!feature.unit || !feature.isRaw) return [feature.name, ...texts];
    return [`${feature.name} (${feature.unit})`, ...texts.map((text) => text.replace(NBSP + feature.unit, ""))];
  });
  const notes = [
    hasClasses ? "A prototype is a typical case of its class. These are the nearest of the answer's class and of another." : "These are the two nearest units.",
    order.length > rows.length && `The table has ${rows.length} of the ${grouped(order.length)} columns${hasClasses ? ": those that push most" : ""}.`,
    facts.features.some((feature) => !feature.isRaw) && "The spectrum is shown as the model corrects it.",
    shown.length < nearest.length && "A prototype that may be a real case is not shown.",
  ];
  const values = rows.length ? [table("The case and the prototypes", ["Column", ...names], rows)] : [];
  return [...(hasCurves ? curves(result, [...bands], shown, names) : []), ...values, paragraph(notes.filter(Boolean).join(" "), "muted")];
}

function curves(result, bands, prototypes, names) {
  const own = bands.map((at) => result.values[model.starts[at]]);
  const series = [own, ...prototypes.map((each) => bands.map((at) => parseFloat(facts.prototypes[each][at]) || 0))];
  const [low, high] = [Math.min, Math.max].map((end) => series.flat().reduce((a, b) => end(a, b)));
  const lines = series.map((values, at) => {
    const points = values.map((value, x) => `${x},${(99 - (98 * (value - low)) / (high - low || 1)).toFixed(2)}`);
    return element("polyline", { class: `curve${at}`, points: points.join(" ") });
  });
  const frame = { viewBox: `0 0 ${bands.length - 1} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `Curves of ${joined(names)}` };
  const ends = [bands[0], bands[bands.length - 1]].map((at) => element("span", {}, model.features[at]));
  const keys = names.map((name, at) => element("span", { class: `curve${at}` }, `${["──", "– –", "····"][at]}${NBSP}${name}\u2003`));
  const axis = element("p", { class: "ends muted" }, ends[0], "The model's bands, in order", ends[1]);
  return [element("svg", frame, ...lines.reverse()), axis, element("p", {}, ...keys)];
}
