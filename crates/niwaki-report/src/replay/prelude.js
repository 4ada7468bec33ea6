"use strict";
// What the stage and the controls both use. It also puts the stage's elements in their slots.
const byId = (id) => document.getElementById(id);
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
const press = (id) => () => byId(id).click();

function context(canvas, width, height) {
  return Object.assign(canvas, { width, height }).getContext("2d");
}

const [replay, assets] = JSON.parse(byId("data").textContent);
const last = replay.length - 1;

// The agent that is followed, its turns, and for each tick the latest of those.
let followed, agent, turns, ticks;
const NO_TURN = { visits: [], marks: [] };

function lookAt(index) {
  [followed, agent] = [index, replay.agents[index]];
  turns = agent.turns.map(([tick, places, marks], number) => {
    const visits = places.map((place) => replay.visits[place]), actor = visits.find((visit) => visit.answer === "acted");
    return { number, at: tick - replay.first, visits, actor, marks: replay.marks[marks] };
  });
  let latest = -1;
  ticks = Array.from({ length: replay.length }, (_, now) => {
    while (turns[latest + 1]?.at <= now) latest++;
    return (agent.gone === null || replay.first + now < agent.gone) && turns[latest] || NO_TURN;
  });
}
lookAt(Math.max(0, replay.agents.findIndex(({ name }) => name === new URLSearchParams(location.search).get("agent"))));

for (const part of document.querySelectorAll("template")) {
  document.querySelector(`slot[name=${part.dataset.slot}]`).replaceWith(part.content);
}
