// Shows a tick's frame: a picture, or text in the colours that it asks a terminal for.
const ESCAPE = /\x1b\[([\d;?]*)([A-Za-z])/g;
const INKS = ["#6b6759", "#e5604d", "#4fae5e", "#d1a322", "#5b86e0", "#c070d8", "#35b0bb", "#f1ede2"];
/** The usual width of a monospace character, in ems. */
const CHARACTER = 0.6;

// Text has one size throughout, at which the largest frame fits.
let wide = 1, high = 1;
for (const { text } of assets) {
  const rows = text?.replace(ESCAPE, "").replace(/\n$/, "").split("\n") ?? [];
  high = Math.max(high, rows.length);
  for (const row of rows) wide = Math.max(wide, CHARACTER * [...row].length);
}

/** The style after the codes of one "select graphic rendition" sequence. */
function restyle(style, codes) {
  while (codes.length) {
    const code = codes.shift(), ink = INKS[code % 10] ?? "";
    const property = { 3: "color", 9: "color", 4: "background", 10: "background" }[Math.floor(code / 10)];
    // Colours beyond the sixteen have arguments, and are shown plain.
    if (code === 38 || code === 48) codes.splice(0, codes[0] === 5 ? 2 : 4);
    if (code === 0) style = {};
    else if (code === 1 || code === 22) style = { ...style, fontWeight: code === 1 ? "bold" : "" };
    else if (property) style = { ...style, [property]: ink };
  }
  return style;
}

function showText(text) {
  const block = byId("text"), parts = text.split(ESCAPE);
  block.replaceChildren();
  for (let at = 0, style = {}; at < parts.length; at += 3) {
    Object.assign(add(block, "span", { textContent: parts[at] }).style, style);
    if (parts[at + 2] === "m") style = restyle(style, parts[at + 1].split(";").map(Number));
  }
  const fit = () => block.style.cssText = `--wide: ${wide}; --high: ${high}`;
  fit();
  // Tabs, emoji and the like are wider than was reckoned.
  const size = parseFloat(getComputedStyle(block).fontSize);
  if (block.offsetWidth > wide * size + 2) {
    wide = block.offsetWidth / size;
    fit();
  }
}

byId("picture").onload = ({ target }) => {
  target.style.imageRendering = 2 * target.naturalWidth <= target.clientWidth ? "pixelated" : "auto";
};

let shownFrame = null;
function showFrame(now) {
  const frame = assets[replay.frames[now]];
  if (frame === shownFrame) return;
  shownFrame = frame;
  // A tick without a frame keeps the room of one.
  const { text, png, svg } = frame ?? assets[0];
  if (text === undefined) byId("picture").src = svg ? `data:image/svg+xml,${encodeURIComponent(svg)}` : `data:image/png;base64,${png}`;
  else showText(text);
  byId("picture").hidden = (frame?.png ?? frame?.svg) === undefined;
  byId("text").hidden = frame?.text === undefined;
  byId("blank").hidden = frame !== undefined;
}
