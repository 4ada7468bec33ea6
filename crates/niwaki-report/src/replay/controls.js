// The timeline and the controls. The game's script has defined `stage`, which has `show(now)` and
// `keys`, the actions of its own keys.
let now = 0, timer = null, addressTimer = null;

/** Browsers pass over or refuse frequent changes of the address, so this tries until one holds. */
function updateAddress() {
  clearTimeout(addressTimer);
  addressTimer = null;
  const hash = `#${replay.first + now}`;
  if (location.hash === hash || !location.hash && now === 0) return;
  addressTimer = setTimeout(updateAddress, 400);
  try {
    history.replaceState(null, "", hash);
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
const timeline = context(byId("timeline"), Math.min(ticks.length, 4096), 1); // Browsers limit a canvas's width.
for (let x = 0, { width } = timeline.canvas; x < width; x++) {
  timeline.fillStyle = blockColour(blockAt(Math.floor(x * ticks.length / width)));
  timeline.fillRect(x, 0, 1, 1);
}

byId("scrub").max = last;
byId("scrub").oninput = (event) => seek(Number(event.target.value));
byId("play").onclick = () => timer === null ? play() : stop();
byId("back").onclick = () => seek(now - 1);
byId("step").onclick = () => seek(now + 1);
byId("speed").onchange = () => { if (timer !== null) play(); };

// The page's keys work wherever the focus is. Only a control that was reached with Tab takes Space.
let isTabbing = false;
addEventListener("pointerdown", () => isTabbing = false);
addEventListener("change", ({ target }) => isTabbing || target.blur());

function actionOf({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return;
  if (key === "Enter" || key === " " && isTabbing) {
    if (target.matches(".name, [type=checkbox]")) return () => target.click();
    if (target.matches("button, select")) return;
  }
  const stride = shiftKey ? 10 : 1;
  return {
    " ": press("play"),
    arrowleft: () => seek(now - stride),
    arrowright: () => seek(now + stride),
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
