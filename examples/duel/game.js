// A duel, as a game that Niwaki can play: `niwaki check --game "run:node examples/duel/game.js"`.
// A number after the file's name is how many episodes it keeps at once; see docs/protocol.md.

"use strict";

const { serve } = require("../serve/serve.js");

const STEPS = 50;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

class Duel {
  constructor(seed) {
    this.distance = 8 + (Math.abs(seed) % 9);
    this.ammo = 3;
    this.foeAims = false;
    this.steps = this.hits = this.wounds = 0;
  }

  observe() {
    return { measures: { Distance: this.distance, Ammo: this.ammo, FoeAims: this.foeAims } };
  }

  // Takes one step. Shots hit by chance, and more often from close by.
  act({ action, numbers }) {
    const isHit = () => Math.random() < 1 - this.distance / 18;
    const hit = action === "Shoot" && this.ammo > 0 && isHit();
    const wound = this.foeAims && action !== "Dodge" && isHit();
    if (action === "Shoot") this.ammo = Math.max(0, this.ammo - 1);
    if (action === "Reload") this.ammo = 3;
    if (action === "Move") this.distance += 4 * numbers.speed;
    this.distance = clamp(this.distance + 0.6 * Math.random(), 1, 20);
    this.foeAims = Math.random() < 0.2;
    this.steps += 1;
    this.hits += hit;
    this.wounds += wound;
    const result = { reward: hit - 2 * wound, done: this.steps === STEPS };
    if (result.done) result.metrics = { hits: this.hits, wounds: this.wounds };
    return result;
  }

  picture() {
    const gap = " ".repeat(Math.round(this.distance));
    return `@${gap}${this.foeAims ? "<" : " "}X\nammo ${"|".repeat(this.ammo)}`;
  }
}

const GREETING = {
  name: "duel",
  deterministic: false,
  slots: Number(process.argv[2] ?? 1),
  measures: { Distance: [1, 20], Ammo: { whole: [0, 3] }, FoeAims: "bool" },
  actions: { Reload: {}, Shoot: {}, Dodge: {}, Move: { speed: [-1, 1] } },
  idle: "Reload",
  metrics: ["hits", "wounds"],
};

if (require.main === module) serve(GREETING, (seed) => new Duel(seed));
module.exports = { Duel };
