// Shows the score, the tallies and the measures, and plots the score and each measure.
function unpack(base64) {
  const text = atob(base64), bytes = new DataView(new ArrayBuffer(text.length));
  for (let at = 0; at < text.length; at++) bytes.setUint8(at, text.charCodeAt(at));
  return new Float64Array(text.length / 8).map((_, tick) => bytes.getFloat64(8 * tick, true));
}

/** A number to five figures, or to a whole one if it has more than that before the point. */
function format(value = NaN) {
  if (Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return value < 0 ? "-∞" : "∞";
  const size = Math.abs(value);
  // Less than this is what rounding leaves of a sum that is 0.
  if (size < 1e-12) return "0";
  if (size >= 1e12 || size < 1e-4) return value.toExponential(2);
  return String(size >= 1e5 ? Math.round(value) : Number(value.toPrecision(5)));
}

/** The least and the greatest finite value. The least is the greater if there is none. */
function extent(values) {
  let low = Infinity, high = -Infinity;
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return [low, high];
}

/** Each column of pixels spans the values of its ticks, so that no spike is lost. */
function plot(canvas, values, [low, high]) {
  const [width, height, line] = [canvas.clientWidth, canvas.clientHeight, 1.5].map((size) => Math.round(size * devicePixelRatio));
  const pen = context(canvas, width, height);
  const y = (value) => line + (height - 3 * line) * (low === high ? 0.5 : (high / 2 - value / 2) / (high / 2 - low / 2));
  const tickAt = (x) => Math.floor(x * values.length / width);
  pen.fillStyle = "#8888";
  if (low < 0 && high > 0) pen.fillRect(0, y(0), width, line);
  pen.fillStyle = "#5b7fd0";
  for (let x = 0; x < width; x++) {
    const [least, most] = extent(values.subarray(tickAt(x), tickAt(x + 1) + 1));
    if (least <= most) pen.fillRect(x, y(most), 1, y(least) - y(most) + line);
  }
}

const tallies = [replay.score, ...replay.tallies].map(({ name, values }) => {
  const item = add(byId("tallies"), "div");
  add(item, "dt", { textContent: name });
  return { values: unpack(values), output: add(item, "dd") };
});

function addPlot(name, values, parent) {
  const [low, high] = extent(values), caption = add(parent, "p");
  add(caption, "span", { textContent: name, title: name });
  add(caption, "small", { textContent: low > high ? "no values" : name in replay.categories ? "category" : low === high ? "constant" : `${format(low)} to ${format(high)}` });
  const box = add(parent, "div", { className: "plot" }), canvas = add(box, "canvas");
  box.onclick = (event) => seek(Math.floor(event.offsetX / box.clientWidth * values.length));
  new ResizeObserver(() => box.isConnected && plot(canvas, values, [low, high])).observe(box);
  return { name, values, caption, output: add(caption, "b") };
}

const scorePlot = addPlot(replay.score.name, unpack(replay.score.values), byId("score-plot"));

// The followed agent's measures. Each has a value for every tick, and one for every turn.
let measures, measureNamed;
function plotMeasures() {
  byId("measures").replaceChildren();
  measures = replay.views[followed].measures.map(({ name, values }) => {
    const byTurn = unpack(values);
    return { byTurn, ...addPlot(name, Float64Array.from(ticks, ({ number }) => byTurn[number] ?? NaN), byId("measures")) };
  });
  measureNamed = new Map(measures.map((measure) => [measure.name, measure]));
}
plotMeasures();

const categories = new Map(Object.entries(replay.categories));

/** A value, by its name if the measure is a category. */
function shown(name, value) {
  return categories.get(name)?.[value] ?? format(value);
}

/** A sum's value, added in the game's order. */
function total({ terms, constant }, turn) {
  const valueOf = ({ Measure, Abs }) => Abs ? Math.abs(total(Abs, turn)) : measureNamed.get(Measure)?.byTurn[turn];
  return terms.reduce((sum, { weight, operand }) => sum + weight * valueOf(operand), 0) + constant;
}

function measuresIn({ terms }) {
  return terms.flatMap(({ operand }) => operand.Abs ? measuresIn(operand.Abs) : operand.Measure);
}

/** The values of a leaf's sums; for an action, as the game got them, within their ranges. */
function valueOf({ node, answer }, turn) {
  const sums = replay.sums[agent.side][node], values = sums.map((sum) => total(sum, turn)), action = replay.views[followed].actions[turn];
  if (answer === "acted" && sums.length && action) return action[1].map(format).join(", ");
  return values.every(Number.isNaN) ? "" : values.map((value, index) => shown(measuresIn(sums[index])[0], value)).join(", ");
}

function showNumbers(now) {
  const read = new Set(ticks[now].visits.flatMap(({ node }) => replay.sums[agent.side][node].flatMap(measuresIn)));
  for (const { name, caption } of measures) caption.classList.toggle("read", read.has(name));
  for (const { name, values, output } of [...tallies, scorePlot, ...measures]) output.textContent = shown(name, values[now]);
  document.body.style.setProperty("--now", now / Math.max(1, last));
}
