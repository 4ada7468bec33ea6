// Plays two exported trees against each other, without Niwaki: `node play.js ours.js theirs.js`.

"use strict";

const path = require("node:path");
const { Skirmish } = require("./game.js");

const FIRST_SEED = 2001, EPISODES = 1000;
const policies = process.argv.slice(2).map((file) => require(path.resolve(file)).Policy);

let total = 0, wins = 0;
for (let seed = FIRST_SEED; seed < FIRST_SEED + EPISODES; seed++) {
  const game = new Skirmish(seed), agents = new Map();
  let result = {};
  while (!result.done) {
    const { agent, side, measures } = game.observe();
    if (!agents.has(agent)) {
      // Each agent has a policy of its own, seeded as Niwaki seeds it.
      const policy = new policies[side]();
      policy.reset(seed + 1000003 * agents.size);
      agents.set(agent, { policy });
    }
    const mind = agents.get(agent);
    result = game.act(mind.policy.tick(measures, mind.status));
    mind.status = result.status;
    total += result.reward ?? 0;
  }
  wins += result.metrics.won;
}
console.log(`won ${wins} of ${EPISODES}, mean score ${total / EPISODES}`);
