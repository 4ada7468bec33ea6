"use strict";
// What the stage and the controls both use. It also puts the stage's elements in their slots.
const byId = (id) => document.getElementById(id);
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
const press = (id) => () => byId(id).click();

function context(canvas, width, height) {
  return Object.assign(canvas, { width, height }).getContext("2d");
}

const [replay, assets] = JSON.parse(byId("data").textContent);
let ticks = replay.ticks.map((places) => {
  const visits = places.map((place) => replay.visits[place]);
  return { visits, actor: visits.find((visit) => visit.answer === "acted") };
});
let last = ticks.length - 1;

for (const part of document.querySelectorAll("template")) {
  document.querySelector(`slot[name=${part.dataset.slot}]`).replaceWith(part.content);
}
