// A duel, as a game that Niwaki can play: `niwaki check --game "run:node examples/duel/game.js"`.
// The class is the game. `serve` is all that Niwaki needs; see docs/protocol.md.

"use strict";

const readline = require("node:readline");

const STEPS = 50;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

class Duel {
  constructor(seed) {
    this.distance = 8 + (Math.abs(seed) % 9);
    this.ammo = 3;
    this.foeAims = false;
    this.steps = this.hits = this.wounds = 0;
  }

  measures() {
    return { Distance: this.distance, Ammo: this.ammo, FoeAims: this.foeAims };
  }

  // Takes one step, and returns its reward. Shots hit by chance, and more often from close by.
  step(action, [speed] = [0]) {
    const isHit = () => Math.random() < 1 - this.distance / 18;
    const hit = action === "Shoot" && this.ammo > 0 && isHit();
    const wound = this.foeAims && action !== "Dodge" && isHit();
    if (action === "Shoot") this.ammo = Math.max(0, this.ammo - 1);
    if (action === "Reload") this.ammo = 3;
    if (action === "Move") this.distance += 4 * speed;
    this.distance = clamp(this.distance + 0.6 * Math.random(), 1, 20);
    this.foeAims = Math.random() < 0.2;
    this.steps += 1;
    this.hits += hit;
    this.wounds += wound;
    return hit - 2 * wound;
  }

  get done() {
    return this.steps === STEPS;
  }

  picture() {
    const gap = " ".repeat(Math.round(this.distance));
    return `@${gap}${this.foeAims ? "<" : " "}X\nammo ${"|".repeat(this.ammo)}`;
  }
}

function serve() {
  const send = (message) => process.stdout.write(JSON.stringify(message) + "\n");
  send({
    protocol: 1,
    name: "duel",
    deterministic: false,
    measures: { Distance: [1, 20], Ammo: [0, 3], FoeAims: "bool" },
    actions: { Reload: {}, Shoot: {}, Dodge: {}, Move: { speed: [-1, 1] } },
    metrics: ["hits", "wounds"],
  });
  let duel, isWatched;
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const message = JSON.parse(line);
    const answer = {};
    if ("reset" in message) {
      duel = new Duel(message.reset);
      isWatched = message.watch;
    } else {
      answer.reward = duel.step(message.action, message.numbers);
      answer.done = duel.done;
      if (duel.done) answer.metrics = { hits: duel.hits, wounds: duel.wounds };
    }
    if (isWatched) answer.frame = duel.picture();
    send({ measures: duel.measures(), ...answer });
  });
}

if (require.main === module) serve();
module.exports = { Duel };
