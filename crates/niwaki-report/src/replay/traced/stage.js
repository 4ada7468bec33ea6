// Any game's stage: its frames, or else its measures.
byId("measures").hidden = measures.length === 0;
byId("measures").style.setProperty("--count", measures.length);
if (assets.length === 0) {
  byId("frame").replaceWith(byId("measures"));
  const textContent = replay.frames.length ? "The game shows no frames and no measures." : "There are no ticks to show.";
  if (measures.length === 0) add(byId("stage"), "p", { id: "nothing", textContent });
}

if (replay.frames.length) {
  const { is_truncated, last_reward, metrics } = replay.ending;
  const facts = [["last reward", last_reward ?? NaN], ...metrics].map(([name, value]) => `${name} ${format(value ?? NaN)}`);
  add(byId("ending"), "b", { textContent: is_truncated ? "The clock ended this episode" : "The game ended this episode" });
  byId("ending").append(`: ${facts.join(", ")}.`);
}

function showAction(now) {
  const [name, numbers] = replay.actions[now] ?? [];
  const call = numbers?.length ? `${name}(${numbers.map(format).join(", ")})` : name;
  byId("action").textContent = name ? `Action: ${call}${ticks[now].actor ? "" : ", the idle action, since the tree took none"}` : "";
}

const stage = {
  show(now) {
    if (assets.length) showFrame(now);
    showNumbers(now);
    showAction(now);
  },
  value: valueOf,
  keys: {},
};
