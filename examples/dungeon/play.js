// Plays an exported tree without Niwaki: node play.js policy.js

"use strict";

const { Dungeon } = require("./game.js");
const { Policy } = require(require("node:path").resolve(process.argv[2]));

const SEEDS = 100;
const policy = new Policy();
let total = 0;
for (let seed = 1; seed <= SEEDS; seed++) {
  const game = new Dungeon(seed);
  policy.reset(seed);
  for (let answer = game.observe(); !answer.done; total += answer.reward ?? 0) {
    const message = policy.tick(answer.measures, answer.status, answer);
    answer = { ...game.act(message), ...game.observe() };
  }
}
console.log(`mean score on seeds 1 to ${SEEDS}: ${total / SEEDS}`);
