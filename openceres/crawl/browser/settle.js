// Runs before a page's own scripts. `step` is polled, and says when the page has shown all that it will.
({ patience, waitFor, placeholder, controls }, findConsent, makeScroller, makeClicker) => {
  window.alert = window.print = () => {};
  window.confirm = () => false;
  window.prompt = window.open = () => null;
  if (window !== window.top) return;

  const QUIET = 150;
  const LONGEST_TIMER = 5000;
  const LONGEST_CHAIN = 2;
  const isPlaceholder = new RegExp(`^\\s*(?:${placeholder})\\s*$`, "im");
  const now = performance.now.bind(performance);
  const [scroller, clicker] = [makeScroller(isPlaceholder), makeClicker(controls)];
  const timers = new Set();
  const requests = new Set();
  let lastActive = now();
  let lastPrompt = now();
  let lastClick = 0;
  let trouble = null;
  let refused = false;

  // A timer that sets the next one is a clock or a carousel, and is waited for only twice.
  let chain = 0;
  for (const [set, clear] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
    const [start, stop] = [window[set].bind(window), window[clear].bind(window)];
    window[set] = (handler, delay = 0, ...rest) => {
      if (typeof handler !== "function") return start(handler, delay, ...rest);
      const depth = chain + 1;
      const id = start(() => {
        if (timers.delete(id)) lastActive = now();
        chain = set === "setInterval" ? LONGEST_CHAIN : depth;
        try {
          handler.apply(window, rest);
        } finally {
          chain = 0;
        }
      }, delay);
      if (delay <= LONGEST_TIMER && depth <= LONGEST_CHAIN && now() < lastPrompt + LONGEST_TIMER) timers.add(id);
      return id;
    };
    window[clear] = (id) => void (timers.delete(id), stop(id));
  }

  const site = (host) => (/^[\d.]+$/.test(host) ? host : host.split(".").slice(-2).join("."));
  const track = (address, method) => {
    const url = URL.parse(address, document.baseURI);
    const request = { since: now(), own: url?.port === location.port && site(url.hostname) === site(location.hostname) };
    requests.add(request);
    return (status) => {
      requests.delete(request);
      if (request.own || request.since < lastClick + LONGEST_TIMER) lastActive = now();
      const failed = status === 429 || status >= 500 || (status === 0 && /^get$/i.test(method));
      if (failed && request.own) trouble = "a request for the page's data failed";
      if (request.own && [401, 403, 419, 440].includes(status)) refused = true;
    };
  };
  const fetch = window.fetch.bind(window);
  window.fetch = (resource, options) => {
    const done = track(String(resource?.url ?? resource), options?.method ?? resource?.method ?? "GET");
    const reply = fetch(resource, options);
    reply.then((response) => done(response.status || 200), (error) => done(error?.name === "AbortError" ? 200 : 0));
    return reply;
  };
  const { open } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (method, address, ...rest) {
    this.addEventListener("loadstart", () => {
      const done = track(String(address), method);
      for (const event of ["load", "error", "timeout", "abort"]) {
        this.addEventListener(event, () => done(event === "abort" ? 200 : this.status), { once: true });
      }
    }, { once: true });
    return open.call(this, method, address, ...rest);
  };

  const shadows = [];
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    if (options.mode === "open") shadows.push(root);
    return root;
  };
  const shownText = () => [document.body?.innerText ?? "", ...shadows.map((root) => root.textContent)].join("\n");

  let [lastText, lastChange, consent, accepted] = ["", now(), null, false];

  // The least that opens the page: decline first, and accept only if the page stays empty.
  const answerConsent = (text) => {
    if (!consent && (consent = findConsent())) {
      consent.overlay.setAttribute("data-openceres-overlay", "");
      accepted = !consent.decline;
      (consent.decline ?? consent.accept).click();
      return true;
    }
    const bare = text.replace(consent?.overlay.innerText ?? "", "").trim().length < 80;
    if (!consent?.accept || accepted || !(bare || isPlaceholder.test(text))) return false;
    accepted = true;
    consent.accept.click();
    return true;
  };

  const step = () => {
    const text = shownText();
    // Without digits, or a ticking clock would never be quiet.
    const words = text.replace(/\d+/g, "0");
    if (words !== lastText) [lastText, lastChange] = [words, now()];
    const missing = waitFor && !document.querySelector(waitFor);
    const loading = [...requests].some((request) => request.own);
    const unfinished = isPlaceholder.test(text) || !text.trim();
    if (now() > patience) {
      if (missing || document.readyState === "loading" || (loading && unfinished)) trouble = "the page did not finish loading";
      return true;
    }
    if (document.readyState === "loading") return false;
    const complete = document.readyState === "complete";
    const awaited = timers.size || loading || (requests.size && now() < lastClick + LONGEST_TIMER);
    if (answerConsent(text) || (complete && scroller.step(awaited))) lastActive = lastPrompt = now();
    const busy = awaited || missing || (now() < LONGEST_TIMER && (unfinished || !complete));
    if (busy || now() - Math.max(lastActive, lastChange) <= QUIET) return false;
    if (!scroller.addInnerPanes()) {
      if (!clicker.loadMore()) return true;
      lastClick = now();
      scroller.renewAllowance();
    }
    lastActive = lastPrompt = now();
    return false;
  };

  // True only once, so that a poll meant for the next page cannot be answered by this one.
  let settled = false;
  const stepOnce = () => !settled && (settled = step());
  const finish = () => {
    const unfinished = scroller.isUnfinished() || clicker.isUnfinished();
    sessionStorage.clear();
    return { trouble, refused, unfinished, recycles: scroller.restoreRows() };
  };
  const clicked = () => ({ ...clicker.state, links: [...clicker.state.links] });
  Object.defineProperty(window, "__openceres", {
    value: { step: stepOnce, finish, clicked, runHandlers: clicker.runHandlers },
  });
}
