// The platformer's stage: its figures, keys, hurts and the switches of its overlays.
for (const frame of replay.hurts) {
  const title = `Hurt at tick ${replay.first + frame}`;
  const button = add(byId("hurts"), "button", { textContent: "▼", title, ariaLabel: title, onclick: () => seek(frame) });
  button.style.left = `${100 * frame / Math.max(1, last)}%`;
}
for (const node of [...new Set(replay.visits.filter((visit) => visit.cells).map((visit) => visit.node))].sort((a, b) => a - b)) {
  const { label, block } = replay.trees[0][node];
  add(byId("condition"), "option", { value: node, textContent: `${label}, block ${block + 1}` });
}
for (const [textContent, background] of Object.entries(INKS)) {
  const entry = add(byId("key"), "span", { textContent });
  entry.prepend(Object.assign(document.createElement("i"), { style: `background: ${background}` }));
}
for (const [sprite, textContent] of replay.legend) {
  add(byId("legend"), "span", { textContent }).prepend(Object.assign(new Image(), { src: sprites[sprite].toDataURL(), alt: "" }));
}
const hasMap = Object.keys(replay.memory).length > 0;
if (!hasMap) {
  for (const id of ["map", "graph", "path"]) {
    Object.assign(byId(id), { checked: false, disabled: true }).parentNode.title = "This tree keeps no map";
  }
}
for (const id of Object.keys(overlays)) byId(id).onchange = () => drawOverlays(now);
byId("condition").onchange = () => {
  byId("cells").checked = true;
  drawOverlays(now);
};

function describePath(now) {
  const goal = recall(replay.path, now).at(-1);
  if (!goal) return hasMap ? "No path" : "This tree keeps no map";
  const x = (goal[0] + 0.5) * TILE - frames[now].camera;
  return `Path to column ${goal[0]}, row ${goal[1]}${x < 0 ? ", off screen ←" : x > WIDTH ? ", off screen →" : ""}`;
}

function numberColumns(now) {
  byId("columns").replaceChildren();
  eachColumn({}, now, 0, (column) => {
    const left = `${100 * ((column + 0.5) * TILE - frames[now].camera) / WIDTH}%`;
    if (column % 5 === 0) add(byId("columns"), "span", { textContent: column }).style.left = left;
  });
}

const stage = {
  value: (visit) => visit.value ?? "",
  show(now) {
    const { keys, tally, cell } = frames[now];
    drawScreen(now);
    drawOverlays(now);
    ["score", "time", "coins", "kills"].forEach((id, index) => byId(id).textContent = tally[index]);
    numberColumns(now);
    byId("place").textContent = cell.join(", ");
    byId("route").textContent = describePath(now);
    byId("state").textContent = recall(replay.state, now);
    [...byId("keys").children].forEach((key, bit) => key.classList.toggle("held", Boolean(keys >> bit & 1)));
  },
  keys: {
    m: press("map"), g: press("graph"), p: press("path"), c: press("cells"),
    h: () => seek(replay.hurts.find((frame) => frame > now) ?? replay.hurts[0] ?? now),
  },
};
