// Follows a run: loads the news now and then, and changes only those parts of the page that differ.
{
  const PERIOD = 1500;
  /** How many milliseconds late the news of a run that is going may be. */
  const PATIENCE = 60000;
  /** The attributes that the reader has set. */
  const READERS = ["open", "hidden", "aria-pressed"];

  const isLike = (old, fresh) => old.nodeName === fresh.nodeName && old.id === fresh.id;

  // A replay that the reader has touched is left alone, and a button offers the newer one.
  let isReplayInUse = false;
  addEventListener("blur", () => setTimeout(() => isReplayInUse ||= document.activeElement.matches("iframe")));
  function reloadReplay() {
    const frame = document.querySelector("iframe");
    frame.src = frame.getAttribute("src");
    document.getElementById("newer-replay").hidden = true;
    isReplayInUse = false;
  }
  addEventListener("click", ({ target }) => target.id === "newer-replay" && reloadReplay());

  function update(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
      return;
    }
    if (old.matches("iframe") && old.dataset.version !== fresh.dataset.version) {
      if (isReplayInUse || document.activeElement === old) document.getElementById("newer-replay").hidden = false;
      else reloadReplay();
    }
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (READERS.includes(name) || old.getAttribute(name) === value) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    let next = old.firstChild;
    for (const child of [...fresh.childNodes]) {
      // An element with an id is found further on, too. Moving one would reload its replay, so those before it go.
      let twin = next;
      while (child.id && twin && !isLike(twin, child)) twin = twin.nextSibling;
      if (!twin || !isLike(twin, child)) {
        old.insertBefore(child, next);
        continue;
      }
      while (next !== twin) [next] = [next.nextSibling, next.remove()];
      update(twin, child);
      next = twin.nextSibling;
    }
    while (next) [next] = [next.nextSibling, next.remove()];
  }

  let latest = { state: "going", due: Infinity };
  window.receive = (news) => {
    if (news.html !== latest.html) {
      update(document.querySelector("main"), new DOMParser().parseFromString(news.html, "text/html").querySelector("main"));
      showChosenCells();
    }
    latest = news;
    document.getElementById("silence").hidden = news.state !== "going" || Date.now() < news.due + PATIENCE;
  };

  function ask() {
    const script = Object.assign(document.createElement("script"), { src: `.news.js?${Date.now()}` });
    script.onload = script.onerror = () => {
      script.remove();
      if (latest.state !== "done") setTimeout(ask, PERIOD);
    };
    document.head.append(script);
  }
  setTimeout(ask, PERIOD);
}
