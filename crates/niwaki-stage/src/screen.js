// Draws a frame of the recording, and the overlays.
const art = assets;
const [rows, height, backdropName] = replay.stage;
const WIDTH = 320, TILE = 16, OVERLAY_ZOOM = 4;
const headroom = height - rows * TILE;
const frames = replay.frames.map(([camera, behind, figures, cell, keys, tally]) => ({ camera, behind, figures, cell, keys, tally }));

/** The value that a history of changes has at a frame. */
const recall = (history, now) => history?.findLast(([since]) => since <= now)?.[1];
const colour = (index) => `rgb(${art.palette[index]})`;

const sprites = art.sprites.map(({ scale, rows }) => {
  const pen = context(document.createElement("canvas"), rows[0].length * scale, rows.length * scale);
  rows.forEach((row, y) => [...row].forEach((letter, x) => {
    if (letter === ".") return;
    pen.fillStyle = colour(art.letters.indexOf(letter));
    pen.fillRect(x * scale, y * scale, scale, scale);
  }));
  return pen.canvas;
});
const brush = context(byId("screen"), WIDTH, height);
const pen = context(byId("overlay"), WIDTH * OVERLAY_ZOOM, height * OVERLAY_ZOOM);

function stamp(sprite, x, y, flips) {
  const image = sprites[sprite];
  brush.setTransform(flips & 1 ? -1 : 1, 0, 0, flips & 2 ? -1 : 1, x, y - image.height / 2);
  brush.drawImage(image, -image.width / 2, -image.height / 2);
}

/** Calls `visit` with each column up to `margin` off the screen, and what `layer` holds of it. */
function eachColumn(layer, now, margin, visit) {
  const first = Math.floor(frames[now].camera / TILE);
  for (let column = first - margin; column <= first + WIDTH / TILE + margin; column++) {
    visit(column, recall(layer[column], now));
  }
}

function drawScreen(now) {
  const { camera, behind, figures } = frames[now];
  const { sky, layers } = art.backdrops[backdropName];
  brush.resetTransform();
  brush.fillStyle = colour(sky);
  brush.fillRect(0, 0, WIDTH, height);
  for (const [sprite, [start, y, gap, slowness]] of layers) {
    const first = (start - Math.floor(camera / slowness)) % gap - gap;
    for (let x = first; x < WIDTH + gap; x += gap) stamp(sprite, x, height - y, 0);
  }
  const place = ([sprite, x, y, flips]) => stamp(sprite, x - camera, y + headroom, flips);
  behind.forEach(place);
  eachColumn(replay.tiles, now, 0, (column, tiles) => tiles?.forEach((tile, row) => {
    if (tile) place([tile - 1, (column + 0.5) * TILE, (row + 1) * TILE, 0]);
  }));
  figures.forEach(place);
}

// The overlays measure in cells.
function dot(column, row, radius) {
  pen.beginPath();
  pen.arc(column + 0.5, row + 0.5, radius, 0, 2 * Math.PI);
  pen.fill();
}

function link([column, row], [toColumn, toRow]) {
  const span = Math.abs(toColumn - column);
  const peak = span <= 1 && row === toRow ? row : Math.min(row, toRow) - 0.3 * span;
  pen.beginPath();
  pen.moveTo(column + 0.5, row + 0.5);
  pen.quadraticCurveTo((column + toColumn) / 2 + 0.5, peak + 0.5, toColumn + 0.5, toRow + 0.5);
  pen.stroke();
}

/** The overlays' colours, by what the page's key calls them. */
const INKS = {
  solid: "#2f6fe0",
  "other obstacle": "#2fc4e0",
  unseen: "#14121f",
  graph: backdropName === "night" ? "#9fe8e0" : "#14707a",
  path: "#f0641e",
  "condition held": "#1fa03c",
  "did not hold": "#b05fd0",
  "own course": "#e01e7a",
};

const overlays = {
  map(now) {
    eachColumn(replay.memory, now, 0, (column, memory) => {
      const [seen, solid, obstacles] = memory?.map ?? [0, 0, 0];
      for (let row = 0; row < rows; row++) {
        const has = (mask) => mask >> row & 1;
        if (has(seen) && !has(obstacles)) continue;
        pen.fillStyle = !has(seen) ? `${INKS.unseen}b0` : has(solid) ? `${INKS.solid}a0` : `${INKS["other obstacle"]}70`;
        const inset = has(seen) ? 0.05 : 0;
        pen.fillRect(column + inset, row + inset, 1 - 2 * inset, 1 - 2 * inset);
      }
    });
  },
  graph(now) {
    pen.fillStyle = pen.strokeStyle = INKS.graph;
    pen.lineWidth = 0.04;
    eachColumn(replay.memory, now, 12, (column, memory) => memory?.nodes.forEach(([row, links]) => {
      dot(column, row, 0.12);
      for (const [right, down] of links) link([column, row], [column + right, row + down]);
    }));
  },
  path(now) {
    const cells = recall(replay.path, now);
    pen.fillStyle = pen.strokeStyle = INKS.path;
    pen.lineWidth = 0.1;
    cells.forEach((cell, index) => {
      dot(...cell, index === cells.length - 1 ? 0.25 : 0.13);
      if (index) link(cells[index - 1], cell);
    });
  },
  cells(now) {
    const [column, row] = frames[now].cell;
    const chosen = byId("condition").value, drawn = new Set();
    pen.lineWidth = 0.07;
    for (const { node, answer, cells = [], tracks = [], course = [] } of ticks[now].visits) {
      if (chosen && node !== Number(chosen)) continue;
      const ink = pen.strokeStyle = INKS[answer === "success" ? "condition held" : "did not hold"];
      pen.fillStyle = ink + (answer === "success" ? "70" : "28");
      for (const [left, right, top, bottom] of cells) {
        const box = [column + left, row + top, right - left + 1, bottom - top + 1];
        if (drawn.has(`${ink} ${box}`)) continue;
        drawn.add(`${ink} ${box}`);
        pen.fillRect(...box);
        pen.strokeRect(...box);
      }
      pen.fillStyle = ink;
      // A position is that of a body's feet, and its dot is drawn half a cell above.
      for (const [x, y] of tracks.flat()) dot(x / TILE - 0.5, y / TILE - 1, 0.1);
      pen.strokeStyle = INKS["own course"];
      pen.beginPath();
      for (const [x, y] of course) pen.lineTo(x / TILE, y / TILE - 0.5);
      pen.stroke();
    }
  },
};

function drawOverlays(now) {
  pen.resetTransform();
  pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.scale(OVERLAY_ZOOM, OVERLAY_ZOOM);
  pen.translate(-frames[now].camera, headroom);
  pen.scale(TILE, TILE);
  for (const [name, draw] of Object.entries(overlays)) if (byId(name).checked) draw(now);
}
