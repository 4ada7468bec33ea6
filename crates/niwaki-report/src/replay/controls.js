// The tree, the timeline and the controls.
const last = frames.length - 1;
const blockColour = (block) => block == null ? "#fff" : `hsl(${(215 + block * 137.5) % 360} 52% ${block % 2 ? 48 : 64}%)`;
const blockAt = (now) => replay.tree[frames[now].actor?.node]?.block;
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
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
    mark(node, answer, leaf === replay.tree[node].label ? sign : `${sign} ${leaf}`);
  }
  if (!actor) return;
  for (let node = actor.node; (node = replay.tree[node].parent) !== null;) mark(node, "lit", "");
  const tree = byId("tree"), offset = lines[actor.node].offsetTop - tree.scrollTop;
  if (offset < 0 || offset > tree.clientHeight - 20) tree.scrollTop += offset - tree.clientHeight / 2;
}

function show(frame) {
  now = Math.max(0, Math.min(last, frame));
  const { keys, tally } = frames[now], block = blockAt(now);
  drawScreen(now);
  drawOverlays(now);
  lightTree(frames[now]);
  ["score", "time", "coins", "kills"].forEach((id, index) => byId(id).textContent = tally[index]);
  byId("state").textContent = recall(replay.state, now);
  [...byId("keys").children].forEach((key, bit) => key.classList.toggle("held", Boolean(keys >> bit & 1)));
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

function seek(frame) {
  pause();
  show(frame);
}

document.title = byId("title").textContent = replay.title;
const timeline = context(byId("timeline"), frames.length, 1);
frames.forEach((_, frame) => {
  timeline.fillStyle = blockColour(blockAt(frame));
  timeline.fillRect(frame, 0, 1, 1);
});
for (const frame of replay.hurts) {
  const title = `Hurt at tick ${replay.first + frame}`;
  const button = add(byId("hurts"), "button", { textContent: "▼", title, ariaLabel: title, onclick: () => seek(frame) });
  button.style.left = `${100 * frame / Math.max(1, last)}%`;
}
for (const leaf of new Set(replay.visits.filter((visit) => visit.window).map((visit) => visit.leaf))) {
  add(byId("condition"), "option", { textContent: leaf });
}
if (Object.keys(replay.memory).length === 0) {
  for (const id of ["map", "graph", "path"]) {
    Object.assign(byId(id), { checked: false, disabled: true }).parentNode.title = "This tree keeps no map";
  }
}

byId("scrub").max = last;
byId("scrub").oninput = (event) => seek(Number(event.target.value));
byId("play").onclick = () => timer === null ? play() : pause();
byId("back").onclick = () => seek(now - 1);
byId("step").onclick = () => seek(now + 1);
byId("speed").onchange = () => { if (timer !== null) play(); };
for (const id of Object.keys(overlays)) byId(id).onchange = () => drawOverlays(now);
byId("condition").onchange = () => {
  byId("cells").checked = true;
  drawOverlays(now);
};

document.onkeydown = (event) => {
  const stride = event.shiftKey ? 10 : 1, press = (id) => () => byId(id).click();
  const action = {
    " ": press("play"), m: press("map"), g: press("graph"), p: press("path"), c: press("cells"),
    arrowleft: () => seek(now - stride),
    arrowright: () => seek(now + stride),
    home: () => seek(0),
    end: () => seek(last),
    h: () => seek(replay.hurts.find((frame) => frame > now) ?? replay.hurts[0] ?? now),
  }[event.key.toLowerCase()];
  const isTaken = event.target.matches(event.key === " " ? "select, button, [type=checkbox]" : "select");
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

window.onhashchange = () => seek((parseInt(location.hash.slice(1)) || 0) - replay.first);
window.onhashchange();
