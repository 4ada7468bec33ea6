// Appended to a replay: works its controls, and replaces the page with what they showed.
{
  const get = (id) => document.getElementById(id);
  const press = (key, shiftKey) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
  const tick = () => Number(get("clock").textContent.match(/tick (\d+)/)[1]);
  const texts = (query) => [...document.querySelectorAll(query)].map((element) => element.textContent);
  const pixels = (id) => get(id).getContext("2d").getImageData(0, 0, get(id).width, get(id).height).data;
  const scrub = (to) => Object.assign(get("scrub"), { value: to - 1 }).dispatchEvent(new Event("input"));
  const wait = (time) => new Promise((resolve) => setTimeout(resolve, time));
  const overlayAt = (key, [x, y]) => {
    press(key);
    const alpha = get("overlay").getContext("2d").getImageData(4 * x, 4 * y, 1, 1).data[3];
    press(key);
    return alpha > 0;
  };
  press("p");
  const views = PROBES.map(({ at, points }) => {
    scrub(at);
    return {
      hash: pixels("screen").reduce((hash, byte, index) => index % 4 === 3 ? hash : (hash * 31 + byte) >>> 0, 0),
      score: Number(get("score").textContent),
      keys: texts("kbd.held"),
      lit: texts("#tree .lit, #tree .acted"),
      overlays: points.map(([key, point]) => overlayAt(key, point)),
    };
  });
  const moves = [
    () => press("Home"), () => get("step").click(), () => press("ArrowRight", true),
    () => get("back").click(), () => press("ArrowLeft"), () => press("h"), () => press("End"),
  ].map((move) => (move(), tick()));
  (async () => {
    press("Home");
    get("speed").value = "2";
    press(" ");
    while (tick() < 10) await wait(20);
    press(" ");
    const paused = tick();
    await wait(500);
    const report = { views, moves, played: [paused >= 10, tick() - paused], title: get("title").textContent };
    document.documentElement.textContent = `@@${JSON.stringify(report)}@@`;
  })();
}
