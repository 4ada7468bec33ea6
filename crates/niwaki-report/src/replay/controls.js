// The timeline and the controls. The game's script has defined `stage`, which has `show(now)` and
// `keys`, the actions of its own keys.
let now = 0, timer = null, addressTimer = null;

/** Browsers pass over or refuse frequent changes of the address, so this tries until one holds. */
function updateAddress() {
  clearTimeout(addressTimer);
  addressTimer = null;
  const hash = `#${replay.first + now}`, search = followed ? `?${new URLSearchParams({ agent: agent.name })}` : "";
  if (location.search === search && (location.hash === hash || !location.hash && now === 0)) return;
  addressTimer = setTimeout(updateAddress, 400);
  try {
    history.replaceState(null, "", location.pathname + search + hash);
  } catch {}
}

function show(tick) {
  now = Math.max(0, Math.min(last, tick));
  const block = blockAt(now);
  stage.show(now);
  byId("scrub").value = now;
  byId("clock").textContent = `${block == null ? "" : `block ${block + 1} · `}tick ${replay.first + now} of ${replay.first + last}`;
  byId("scrub").setAttribute("aria-valuetext", byId("clock").textContent);
  const actor = lightTree(now);
  if (actor) reveal(actor);
  if (timer === null || addressTimer === null) updateAddress();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function stop() {
  pause();
  updateAddress();
}

function play() {
  pause();
  if (now === last) show(0);
  byId("play").textContent = "Pause";
  const first = now, started = performance.now(), period = 1000 / replay.rate / byId("speed").value;
  timer = setInterval(() => {
    const due = first + Math.floor((performance.now() - started) / period);
    if (due !== now) show(due);
    if (now === last) stop();
  }, 8);
}

function seek(tick) {
  pause();
  show(tick);
}

document.title = byId("title").textContent = replay.title;

function drawTimeline() {
  const timeline = context(byId("timeline"), Math.min(ticks.length, 4096), 1); // Browsers limit a canvas's width.
  for (let x = 0, { width } = timeline.canvas; x < width; x++) {
    timeline.fillStyle = blockColour(blockAt(Math.floor(x * ticks.length / width)));
    timeline.fillRect(x, 0, 1, 1);
  }
}
drawTimeline();

/** Goes so many of the followed agent's turns forward or back. Where it has none, it goes by ticks. */
function step(count) {
  const ahead = count > 0 ? turns.filter(({ at }) => at > now) : turns.filter(({ at }) => at < now).reverse();
  seek(ticks[now] !== NO_TURN && ahead.length >= Math.abs(count) ? ahead[Math.abs(count) - 1].at : now + count);
}

if (replay.agents.length > 1) {
  const label = Object.assign(document.createElement("label"), { textContent: "Follow " });
  const menu = add(label, "select", { id: "agent", autocomplete: "off" });
  const describe = ({ name, side }) => `agent ${name}${side ? `, of the opponent (${replay.opponent})` : ""}`;
  menu.append(...replay.agents.map((it, index) => new Option(describe(it), it.name, false, index === followed)));
  menu.onchange = () => {
    lookAt(menu.selectedIndex);
    showOutline();
    drawTimeline();
    stage.follow?.();
    show(now);
  };
  byId("clock").before(label);
}

byId("scrub").max = last;
byId("scrub").oninput = (event) => seek(Number(event.target.value));
byId("play").onclick = () => timer === null ? play() : stop();
byId("back").onclick = () => step(-1);
byId("step").onclick = () => step(1);
byId("speed").onchange = () => { if (timer !== null) play(); };

// The page's keys work wherever the focus is. Only a control that was reached with Tab takes Space.
let isTabbing = false;
addEventListener("pointerdown", () => isTabbing = false);
addEventListener("change", ({ target }) => isTabbing || target.id === "agent" || target.blur());

function actionOf({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return;
  if (key === "Enter" || key === " " && isTabbing) {
    if (target.matches(".name, [type=checkbox]")) return () => target.click();
    if (target.matches("button, select")) return;
  }
  const stride = shiftKey ? 10 : 1;
  return {
    " ": press("play"),
    arrowleft: () => step(-stride),
    arrowright: () => step(stride),
    home: () => seek(0),
    end: () => seek(last),
    ...stage.keys,
  }[key.toLowerCase()];
}

document.onkeydown = (event) => {
  isTabbing ||= event.key === "Tab";
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  // A menu follows some keys whatever the page says, and a button the release of Space.
  if (event.target.matches("select, button")) event.target.blur();
  action();
};

window.onhashchange = () => seek((parseInt(location.hash.slice(1)) || 0) - replay.first);
// After Back a browser may restore its own idea of the controls, so the page is drawn again.
window.onpageshow = window.onresize = () => show(now);
window.onhashchange();
