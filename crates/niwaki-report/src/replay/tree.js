// The tree as it is written, lit by the marks that its runner left in a turn. The game's `stage.value(visit, turn)`
// gives the numbers that a leaf compared.
/** An inner node of up to so many nodes is written on one line. */
const ONE_LINE = 7;
const SIGNS = { success: "✓", failure: "✗", acted: "◀", halted: "halted", running: "" };
const blockColour = (block) => block == null ? "transparent" : `hsl(${(215 + block * 137.5) % 360} 52% ${block % 2 ? 48 : 64}%)`;
const blockAt = (now) => nodes[ticks[now].actor?.node]?.block;

/** Each side's nodes, and the element that shows them. It keeps its open sub-trees while the other side is followed. */
const outlines = replay.trees.map((lines) => {
  const nodes = lines.map((line) => ({ ...line, children: [], size: 1, isSubtree: line.kind === "subtree" }));
  for (const node of nodes) (node.above = nodes[node.parent])?.children.push(node);
  for (const node of nodes.toReversed()) if (node.above) node.above.size += node.isSubtree ? 1 : node.size;
  const holder = Object.assign(document.createElement("div"), { className: "outline" });
  if (nodes.length) write(nodes[0], holder);
  return { nodes, holder };
});
let nodes;

function showOutline() {
  nodes = outlines[agent.side].nodes;
  byId("tree").replaceChildren(outlines[agent.side].holder);
}

function write(node, parent) {
  const isInner = node.kind === "composite" || node.kind === "filter", isList = isInner && (node.size > ONE_LINE || node.block === null);
  const box = add(parent, parent.matches(".outline, .list") ? "div" : "span");
  if (node.block !== null && (node.above?.block ?? null) === null) {
    Object.assign(box, { className: "block" }).dataset.number = node.block + 1;
    box.style.borderColor = blockColour(node.block);
  }
  node.name = add(box, "span", { textContent: node.label, title: node.meaning, className: isInner ? "" : "name" });
  if (!isInner) Object.assign(node.name, { tabIndex: 0, role: "button", onclick: () => choose(node), onfocus: () => explain(node) });
  if (node.isSubtree) node.name.setAttribute("aria-expanded", false);
  box.append(isInner ? " { " : " ");
  node.body = add(box, "span", { className: isList || node.isSubtree ? "list" : "", hidden: node.isSubtree });
  for (const child of node.children) write(child, node.body);
  if (isInner) box.append("} ");
}

function explain(node) {
  const subtree = node?.isSubtree ? " A click opens or closes it." : "";
  byId("meaning").textContent = node ? `${node.label}: ${node.meaning || "no description"}.${subtree}` : "Choose a name for its meaning.";
}

function choose(node) {
  explain(node);
  if (!node.isSubtree) return;
  node.body.hidden = !node.body.hidden;
  node.name.setAttribute("aria-expanded", !node.body.hidden);
  lightTree(now);
}

/** The node itself, or the outermost closed sub-tree that it is in. */
function shownFor(node) {
  let shown = node;
  for (; node; node = node.above) if (node.isSubtree && node.body.hidden) shown = node;
  return shown;
}

let marked = [];
function lightTree(now) {
  for (const { classList, dataset } of marked) {
    classList.remove(...Object.keys(SIGNS), "lit", "earlier");
    delete dataset.note;
  }
  // A lone agent has no turn at the last tick, which shows what led there.
  const isOver = now === last && ticks[now].marks.length === 0 && ticks[now].number > 0;
  const turn = isOver ? turns[ticks[now].number - 1] : ticks[now];
  const acting = nodes[turn.actor?.node], actor = shownFor(acting);
  marked = turn.marks.filter(({ node }) => shownFor(nodes[node]) === nodes[node]).map(({ node: index, result, reason, age }) => {
    const node = nodes[index], then = turns[turn.number - age], { name } = node;
    const visit = then?.visits.findLast((it) => it.node === index);
    if (node === actor) result = "acted";
    const detail = node === actor && node !== acting ? acting.label : visit ? stage.value(visit, then.number) : reason;
    const isTold = node.kind !== "composite" && (node.kind !== "filter" || reason || result === "halted");
    if (isTold && (SIGNS[result] || detail)) name.dataset.note = `${SIGNS[result]} ${detail}`.trim();
    if (isTold || result === "running") name.classList.add(result === "running" ? "lit" : result);
    name.classList.toggle("earlier", age > 0 || isOver);
    return name;
  });
  return actor?.name;
}

/** Scrolls the tree, and never the page, until the name is in view. */
function reveal(name) {
  const tree = byId("tree"), view = tree.getBoundingClientRect(), box = name.getBoundingClientRect();
  if (box.top < view.top || box.bottom > view.bottom) tree.scrollTop += (box.top + box.bottom - view.top - view.bottom) / 2;
  if (box.left < view.left || box.right > view.right) tree.scrollLeft += box.left - view.left - 8;
}

showOutline();
explain();
