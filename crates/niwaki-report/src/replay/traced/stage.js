// Any game's stage: its frames, or else its measures.
byId("measures").hidden = measures.length === 0;
byId("measures").style.setProperty("--count", measures.length);
if (assets.length === 0) {
  byId("frame").replaceWith(byId("measures"));
  const textContent = replay.frames.length ? "The game shows no frames and no measures." : "There are no ticks to show.";
  if (measures.length === 0) add(byId("stage"), "p", { id: "nothing", textContent });
}

if (replay.frames.length) {
  const { is_truncated, name, tick, score, is_noisy, last_reward, metrics } = replay.ending;
  const how = is_truncated ? `Time ran out at tick ${tick}` : `The episode ended at tick ${tick}${name ? `: ${name}` : ""}`;
  const sentences = [
    `The score is ${format(score)}${replay.opponent ? ` against ${replay.opponent}` : ""}${last_reward ? `, and the last step gave ${format(last_reward)}` : ""}.`,
    metrics.length ? `In the end, ${metrics.map(([name, value]) => `${name} is ${value === null ? "unknown" : format(value)}`).join(", ")}.` : "",
    is_noisy ? "This episode cannot be repeated, since the seed does not decide all of this game's chance." : "",
  ];
  add(byId("ending"), "b", { textContent: `${how}.` });
  byId("ending").append(` ${sentences.filter(Boolean).join(" ")}`);
}

function describeTurn(now) {
  const turn = ticks[now], [name, numbers] = replay.views[followed].actions[turn.number] ?? [];
  if (turn === NO_TURN && replay.agents.length > 1) {
    return `Agent ${agent.name} ${agent.gone !== null && replay.first + now >= agent.gone ? "is out of the game" : "has had no turn yet"}.`;
  }
  const call = numbers?.length ? `${name}(${numbers.map(format).join(", ")})` : name;
  const when = turn.at < now ? ` at tick ${replay.first + turn.at}` : "";
  return name ? `Action${when}: ${call}${turn.actor ? "" : ", the idle action, since the tree took none"}` : "";
}

const stage = {
  show(now) {
    if (assets.length) showFrame(now);
    showNumbers(now);
    byId("action").textContent = describeTurn(now);
  },
  follow: plotMeasures,
  value: valueOf,
  keys: {},
};
