// The operations of a model's graph, on vectors of numbers.

function vector(size, element) {
  const result = new Float64Array(size);
  for (let i = 0; i < size; i++) result[i] = element(i);
  return result;
}

function total(size, term) {
  let sum = 0;
  for (let j = 0; j < size; j++) sum += term(j);
  return sum;
}

const pattern = (size, first, step, repeat, period) => vector(size, (i) => first + step * (Math.floor(i / repeat) % period));
const at = (x, i) => x[x.length > 1 ? i : 0];
const unary = (f) => (x) => vector(x.length, (i) => f(x[i]));
const binary = (f) => (x, y) => vector(Math.max(x.length, y.length), (i) => f(at(x, i), at(y, i)));
const gather = (x, index) => vector(index.length, (i) => x[index[i]]);

const byRuns = (f) => (x, starts) =>
  vector(starts.length - 1, (i) => {
    let result = x[starts[i]];
    for (let j = starts[i] + 1; j < starts[i + 1]; j++) result = f(result, x[j]);
    return result;
  });

const byRows = (f) => (x, matrix, firsts) => {
  const width = matrix.length / firsts.length;
  return vector(firsts.length, (i) => total(width, (j) => f(x[firsts[i] + j], matrix[i * width + j])));
};

const op = {
  add: binary((a, b) => a + b),
  subtract: binary((a, b) => a - b),
  multiply: binary((a, b) => a * b),
  divide: binary((a, b) => a / b),
  minimum: binary(Math.min),
  maximum: binary(Math.max),
  less: binary((a, b) => a < b),
  equal: binary((a, b) => a === b),
  abs: unary(Math.abs),
  sqrt: unary(Math.sqrt),
  exp: unary(Math.exp),
  log: unary(Math.log),
  where: (flags, x, y) => vector(Math.max(flags.length, x.length, y.length), (i) => at(at(flags, i) ? x : y, i)),
  take: gather,
  gather,
  concat: (...parts) => parts.flatMap((part) => Array.from(part)),
  sum: byRuns((a, b) => a + b),
  min: byRuns(Math.min),
  max: byRuns(Math.max),
  dot: byRows((a, b) => a * b),
  squares: byRows((a, b) => (a - b) * (a - b)),
  absolutes: byRows((a, b) => Math.abs(a - b)),
  argmin: (x) => [x.reduce((best, value, i) => (value < x[best] ? i : best), 0)],

  runningMax(x) {
    let most = x[0];
    return vector(x.length, (i) => (most = Math.max(most, x[i])));
  },

  spline(x, knots, heights, slopes) {
    const count = knots.length / x.length;
    return vector(x.length, (i) => {
      const first = i * count;
      const value = Math.min(Math.max(x[i], knots[first]), knots[first + count - 1]);
      let k = first;
      while (k < first + count - 2 && value >= knots[k + 1]) k++;
      return (value - knots[k]) * slopes[k - i] + heights[k];
    });
  },

  relevances(x, owners, omegas, rank) {
    const width = x.length / owners.length;
    const result = new Float64Array(x.length);
    owners.forEach((owner, part) => {
      for (let row = owner * rank; row < (owner + 1) * rank; row++) {
        const along = total(width, (j) => omegas[row * width + j] * x[part * width + j]);
        for (let j = 0; j < width; j++) result[part * width + j] += along * omegas[row * width + j];
      }
    });
    return result;
  },
};
