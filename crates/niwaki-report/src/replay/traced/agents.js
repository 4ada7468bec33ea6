// In a game of several agents, the page shows the turns of the one that its address names.
const followed = Math.max(0, replay.agents.indexOf(new URLSearchParams(location.search).get("agent")));
const ownTurns = [...replay.turns.keys()].filter((turn) => replay.turns[turn] === followed || turn === last);

/** The values of the followed agent's turns, and of the last tick. */
function ofFollowed(values) {
  return replay.agents.length > 1 ? values.constructor.from(ownTurns, (turn) => values[turn]) : values;
}

if (replay.agents.length > 1) {
  [ticks, replay.frames, replay.actions] = [ticks, replay.frames, replay.actions].map(ofFollowed);
  last = ticks.length - 1;
  const label = Object.assign(document.createElement("label"), { textContent: "Follow " });
  const menu = add(label, "select", { id: "agent", autocomplete: "off" });
  menu.append(...replay.agents.map((name, index) => new Option(`agent ${name}`, name, false, index === followed)));
  menu.onchange = () => location.search = new URLSearchParams({ agent: menu.value });
  byId("clock").before(label);
}
