// The platformer's stage: its figures, keys, hurts and the switches of its overlays.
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
for (const id of Object.keys(overlays)) byId(id).onchange = () => drawOverlays(now);
byId("condition").onchange = () => {
  byId("cells").checked = true;
  drawOverlays(now);
};

const stage = {
  show(now) {
    const { keys, tally } = frames[now];
    drawScreen(now);
    drawOverlays(now);
    ["score", "time", "coins", "kills"].forEach((id, index) => byId(id).textContent = tally[index]);
    byId("state").textContent = recall(replay.state, now);
    [...byId("keys").children].forEach((key, bit) => key.classList.toggle("held", Boolean(keys >> bit & 1)));
  },
  keys: {
    m: press("map"), g: press("graph"), p: press("path"), c: press("cells"),
    h: () => seek(replay.hurts.find((frame) => frame > now) ?? replay.hurts[0] ?? now),
  },
};
