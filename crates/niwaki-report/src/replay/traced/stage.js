// Any game's stage: its frames, or else its measures.
byId("measures").hidden = measures.length === 0;
byId("measures").style.setProperty("--count", measures.length);
if (assets.length === 0) {
  byId("frame").replaceWith(byId("measures"));
  const textContent = replay.frames.length ? "The game shows no frames and no measures." : "There are no ticks to show.";
  if (measures.length === 0) add(byId("stage"), "p", { id: "nothing", textContent });
}

const stage = {
  show(now) {
    if (assets.length) showFrame(now);
    showNumbers(now);
  },
  value: valueOf,
  keys: {},
};
