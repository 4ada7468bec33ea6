// The tree, the timeline and the controls. The game's script has defined `stage`, which has
// `show(now)` and `keys`, the actions of its own keys.
const blockColour = (block) => block == null ? "#fff" : `hsl(${(215 + block * 137.5) % 360} 52% ${block % 2 ? 48 : 64}%)`;
const blockAt = (now) => replay.tree[ticks[now].actor?.node]?.block;
let now = 0, timer = null, marked = [];

const depths = [];
const lines = replay.tree.map(({ label, meaning, parent, block }) => {
  const line = add(byId("tree"), "div", { textContent: label, title: meaning });
  depths.push(parent === null ? 0 : depths[parent] + 1);
  line.style.paddingLeft = `${1 + 2 * depths.at(-1)}ch`;
  if (block !== null) line.style.borderColor = blockColour(block);
  return line;
});

function lightTree({ visits, actor }) {
  for (const line of marked) line.className = line.dataset.note = "";
  marked = [];
  const mark = (node, className, note) => {
    marked.push(Object.assign(lines[node], { className }));
    lines[node].dataset.note = note;
  };
  for (const { node, leaf, answer } of visits) {
    const sign = { success: "✓", failure: "✗", acted: "◀" }[answer];
    const isLeaf = `${replay.tree[node].label}(`.startsWith(`${leaf}(`);
    mark(node, answer, isLeaf ? sign : `${sign} ${leaf}`);
  }
  if (!actor) return;
  for (let node = actor.node; (node = replay.tree[node].parent) !== null;) mark(node, "lit", "");
  const tree = byId("tree"), offset = lines[actor.node].offsetTop - tree.scrollTop;
  if (offset < 0 || offset > tree.clientHeight - 20) tree.scrollTop += offset - tree.clientHeight / 2;
}

function show(tick) {
  now = Math.max(0, Math.min(last, tick));
  const block = blockAt(now);
  stage.show(now);
  lightTree(ticks[now]);
  byId("scrub").value = now;
  byId("scrub").ariaValueText = byId("clock").textContent =
    `${block == null ? "" : `block ${block + 1} · `}tick ${replay.first + now} of ${replay.first + last}`;
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  pause();
  if (now === last) show(0);
  byId("play").textContent = "Pause";
  const first = now, started = performance.now(), period = 1000 / replay.rate / byId("speed").value;
  timer = setInterval(() => {
    const due = first + Math.floor((performance.now() - started) / period);
    if (due !== now) show(due);
    if (now === last) pause();
  }, 8);
}

function seek(tick) {
  pause();
  show(tick);
}

document.title = byId("title").textContent = replay.title;
const timeline = context(byId("timeline"), Math.min(ticks.length, 4096), 1); // Browsers limit a canvas's width.
for (let x = 0, { width } = timeline.canvas; x < width; x++) {
  timeline.fillStyle = blockColour(blockAt(Math.floor(x * ticks.length / width)));
  timeline.fillRect(x, 0, 1, 1);
}

byId("scrub").max = last;
byId("scrub").oninput = (event) => seek(Number(event.target.value));
byId("play").onclick = () => timer === null ? play() : pause();
byId("back").onclick = () => seek(now - 1);
byId("step").onclick = () => seek(now + 1);
byId("speed").onchange = () => { if (timer !== null) play(); };

document.onkeydown = (event) => {
  const stride = event.shiftKey ? 10 : 1;
  const action = {
    " ": press("play"),
    arrowleft: () => seek(now - stride),
    arrowright: () => seek(now + stride),
    home: () => seek(0),
    end: () => seek(last),
    ...stage.keys,
  }[event.key.toLowerCase()];
  const isTaken = event.target.matches(event.key === " " ? "select, button, [type=checkbox]" : "select");
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

window.onhashchange = () => seek((parseInt(location.hash.slice(1)) || 0) - replay.first);
window.onhashchange();
