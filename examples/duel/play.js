// Plays the duel with an exported tree, without Niwaki: `node play.js policy.js`.

"use strict";

const path = require("node:path");
const { Duel } = require("./game.js");

const EPISODES = 2000;
const { Policy } = require(path.resolve(process.argv[2]));

let total = 0;
for (let seed = 1; seed <= EPISODES; seed++) {
  const duel = new Duel(seed);
  const policy = new Policy();
  for (let result = {}; !result.done; total += result.reward) {
    result = duel.act(policy.tick(duel.observe().measures));
  }
}
console.log(`mean score ${total / EPISODES}`);
