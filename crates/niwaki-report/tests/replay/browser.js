// Appended to a replay: takes each number of STEPS from the start, and replaces the page with what it showed.
(async () => {
  const get = (id) => document.getElementById(id);
  const all = (query) => [...document.querySelectorAll(query)];
  const shown = (id) => get(id)?.hidden === false ? get(id) : null;
  const until = async (holds) => {
    while (!holds()) await new Promise((resolve) => setTimeout(resolve, 10));
  };
  const key = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  /** Whether there is ink in the middle of each quarter of a plot. */
  const inked = (canvas) => [1, 3, 5, 7].map((eighth) =>
    canvas.getContext("2d").getImageData(canvas.width * eighth / 8, 0, 1, canvas.height).data.some(Boolean));
  const views = [];
  for (const steps of STEPS) {
    key("Home");
    for (let step = 0; step < steps; step++) key("ArrowRight");
    await until(() => shown("picture")?.complete ?? true);
    views.push({
      clock: get("clock").textContent,
      text: shown("text")?.textContent ?? null,
      coloured: all("#text span").filter((span) => span.style.background).map((span) => span.textContent),
      picture: shown("picture") && [get("picture").naturalWidth, get("picture").naturalHeight],
      notice: (shown("blank") ?? shown("nothing"))?.textContent ?? null,
      numbers: [...all("dd"), ...all("#measures b")].map((element) => element.textContent),
      notes: all("#tree .name").filter((name) => name.checkVisibility()).map((line) => line.dataset.note ?? ""),
      fits: [document.documentElement, ...all("#frame")].every((box) => box.scrollWidth <= box.clientWidth),
    });
  }
  await until(() => all(".plot canvas").every((canvas) => canvas.hasAttribute("width")));
  const names = [...all("dt"), ...all("#measures span")], timeline = get("timeline");
  const report = {
    views,
    texts: [get("title").textContent, all("#tree .name")[0].title, ...names.map((name) => name.textContent)],
    timelineEnds: [0, timeline.width - 1].map((x) => [...timeline.getContext("2d").getImageData(x, 0, 1, 1).data]),
    stagePlots: all("#stage .plot canvas").map(inked),
  };
  document.documentElement.textContent = `@@${btoa(new TextEncoder().encode(JSON.stringify(report)).reduce((text, byte) => text + String.fromCharCode(byte), ""))}@@`;
})();
