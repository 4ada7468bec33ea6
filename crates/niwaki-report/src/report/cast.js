// The maps of casts. The chosen cell is kept in the page's history, so that it survives Back.
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const cellsOf = (cast) => [...cast.querySelectorAll(".grid > button")];

function showChosenCells() {
  for (const cast of document.querySelectorAll(".cast")) {
    const cells = cellsOf(cast), panels = cast.querySelectorAll(".character");
    const chosen = cells.find(({ id }) => id === history.state?.[cast.id]) ?? cast.querySelector("[data-best]");
    for (const cell of cells) {
      cell.setAttribute("aria-pressed", cell === chosen);
      panels[cell.dataset.index].hidden = cell !== chosen;
    }
  }
}

function choose(cell) {
  history.replaceState({ ...history.state, [cell.closest(".cast").id]: cell.id }, "");
  showChosenCells();
}

/** The nearest filled cell on that side. It prefers the same row or column. */
function neighbour(from, [dx, dy]) {
  const distance = (to) => {
    const x = to.dataset.x - from.dataset.x, y = to.dataset.y - from.dataset.y, ahead = x * dx + y * dy;
    return ahead > 0 && to.parentNode === from.parentNode ? ahead + 100 * Math.abs(x * dy + y * dx) : Infinity;
  };
  return cellsOf(from.closest(".cast")).reduce((best, to) => (distance(to) < distance(best) ? to : best), from);
}

addEventListener("click", ({ target }) => {
  if (!target.matches(".grid > button")) return;
  choose(target);
  target.closest(".cast").querySelector(".character:not([hidden]) dl").scrollIntoView({ block: "nearest" });
});
addEventListener("keydown", (event) => {
  if (!event.target.matches(".grid > button") || !(event.key in DIRECTIONS)) return;
  event.preventDefault();
  const next = neighbour(event.target, DIRECTIONS[event.key]);
  next.focus();
  choose(next);
});
showChosenCells();
