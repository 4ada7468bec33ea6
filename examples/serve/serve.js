// The serving loop of a game for Niwaki, in JavaScript. Copy it; docs/protocol.md has the messages.
//
// `greeting` declares the game. `start(seed)` makes an episode, which has these methods:
//   observe()     returns { measures }, and perhaps { at, things, map, can } and { agent, side }
//   act(message)  does message.action, and returns { reward, done } or { status: "failure" }
//   picture()     optional: returns some lines of text, for replays

"use strict";

const readline = require("node:readline");

function serve(greeting, start) {
  const slots = [];

  function answer(message) {
    const slot = message.slot ?? 0;
    if ("reset" in message) slots[slot] = { game: start(message.reset), isWatched: message.watch };
    const { game, isWatched } = slots[slot];
    const result = Object.assign("reset" in message ? {} : game.act(message), game.observe());
    if (isWatched) result.frame = game.picture?.();
    return result;
  }

  const send = (message) => process.stdout.write(JSON.stringify(message) + "\n");
  send({ protocol: 2, ...greeting });
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const message = JSON.parse(line);
    send(message.batch ? { batch: message.batch.map(answer) } : answer(message));
  });
}

module.exports = { serve };
