// The tree as it is written, lit by what it did in a tick. The game's `stage.value(visit, now)` gives
// the numbers that a leaf compared.
const KEYWORD = /^((reactive_|random_)?(sequence|selector)|non|keep|loop|timeout|cooldown|chance|until_fails(_limited)?)( |$)/;
/** An inner node of up to so many nodes is written on one line. */
const ONE_LINE = 7;
const blockColour = (block) => block == null ? "transparent" : `hsl(${(215 + block * 137.5) % 360} 52% ${block % 2 ? 48 : 64}%)`;
const blockAt = (now) => replay.tree[ticks[now].actor?.node]?.block;

const nodes = replay.tree.map((line) => ({ ...line, children: [], size: 1 }));
for (const node of nodes) (node.above = nodes[node.parent])?.children.push(node);
for (const node of nodes.toReversed()) {
  node.isSubtree = node.children.length > 0 && !KEYWORD.test(node.label);
  if (node.above) node.above.size += node.isSubtree ? 1 : node.size;
}

function write(node, parent) {
  const isInner = KEYWORD.test(node.label), isList = isInner && (node.size > ONE_LINE || node.block === null);
  const box = add(parent, parent.matches("#tree, .list") ? "div" : "span");
  if (node.block !== null && (node.above?.block ?? null) === null) {
    Object.assign(box, { className: "block" }).dataset.number = node.block + 1;
    box.style.borderColor = blockColour(node.block);
  }
  const textContent = / [<>] /.test(node.label) ? `(${node.label})` : node.label;
  node.name = add(box, "span", { textContent, title: node.meaning, className: isInner ? "" : "name" });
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

/** What `shown` answered, if the last leaf that ran in it gave `answer`. */
function answerOf(shown, node, answer) {
  while (node !== shown && answer !== "acted") {
    node = node.above;
    if (node.label === "non") answer = answer === "success" ? "failure" : "success";
    else if (node.label.startsWith("loop ")) answer = "success";
    else if (node.label.startsWith("until_fails")) answer = "failure";
  }
  return answer;
}

// For each tick, the visits that explain it, each with its own tick. A tree that goes on with an action
// does not ask again what led there, and the last tick has no visits, so those come from earlier ticks.
const marks = [];
for (const [at, { visits, actor }] of ticks.entries()) {
  const lasts = actor && actor.node === ticks[at - 1]?.actor?.node;
  const bound = lasts ? actor.node : visits.reduce((least, visit) => Math.min(least, visit.node), Infinity);
  const hasLed = ({ visit }) => visit.node < bound && visit.answer !== "acted" && !visits.some((it) => it.node === visit.node);
  const earlier = (marks[at - 1] ?? []).filter((mark) => at === last && visits.length === 0 || visits.length > 0 && hasLed(mark));
  marks.push([...earlier, ...visits.map((visit) => ({ visit, at }))]);
}

let marked = [];
function lightTree(now) {
  for (const { classList, dataset } of marked) {
    classList.remove("success", "failure", "acted", "lit", "earlier");
    delete dataset.note;
  }
  const notes = new Map();
  for (const { visit, at } of marks[now]) {
    const node = nodes[visit.node], shown = shownFor(node), answer = answerOf(shown, node, visit.answer);
    const detail = shown === node ? stage.value(visit, at) : answer === "acted" ? node.label : "";
    notes.set(shown, [answer, `${{ success: "✓", failure: "✗", acted: "◀" }[answer]} ${detail}`.trim(), at < now]);
  }
  const actor = shownFor(nodes[marks[now].findLast(({ visit }) => visit.answer === "acted")?.visit.node]);
  for (let node = actor?.above; node; node = node.above) notes.set(node, ["lit"]);
  marked = [...notes].map(([{ name }, [className, note, isEarlier = false]]) => {
    name.classList.add(className);
    name.classList.toggle("earlier", isEarlier);
    if (note) name.dataset.note = note;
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

if (nodes.length) write(nodes[0], byId("tree"));
explain();
