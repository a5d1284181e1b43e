// Clicks "load more" buttons, and finds out where scripted links lead. No click leaves the page or submits a form.
(patterns) => {
  const MAX_CLICKS = 200;
  const MAX_HANDLERS = 5000;
  const LONGEST_LABEL = 60;
  const BUTTONS = `button, [onclick], [role=button], input[type=button], input[type=submit], [class*=load-more],
    [id*=load-more], a:is(:not([href]), [href="#"], [href=""], [href^="javascript:"])`;
  const [moreLabel, moreName, notMoreItems, buying] = patterns.map((pattern) => new RegExp(pattern, "i"));
  const state = { links: new Set(), clicks: 0, addedLinks: false, needsForm: false };
  const fruitless = new WeakSet();
  let last = null;
  let guarded = false;

  const labelOf = (element) => (element.textContent || element.value || "").replace(/\s+/g, " ").trim();
  const linksNow = () => [...document.links].map((link) => link.href);

  const guard = () => {
    if (guarded) return;
    guarded = true;
    const refuseForm = () => void (state.needsForm = true);
    HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = refuseForm;
    addEventListener("submit", (event) => (event.preventDefault(), event.stopImmediatePropagation(), refuseForm()), true);
    window.open = (address) => (address && state.links.add(URL.parse(address, document.baseURI)?.href ?? ""), null);
    navigation.addEventListener("navigate", (event) => {
      // A list may note its page number in the address as it grows. That is no link.
      if (event.destination.sameDocument && last) return;
      state.links.add(event.destination.url);
      event.preventDefault();
    });
  };

  const offersMore = (button) => {
    const label = labelOf(button).replace(/^[+▼↓ ]+/, "");
    if (label.length >= LONGEST_LABEL || notMoreItems.test(label) || buying.test(label)) return false;
    if (button.closest("a[href]:not([href='#'], [href=''], [href^='javascript:']), nav, aside")) return false;
    if (button.querySelector(`${BUTTONS}, a[href]`) || button.disabled || !button.checkVisibility()) return false;
    return moreLabel.test(label) || moreName.test(`${button.id} ${button.className}`);
  };
  const nextButton = () => [...document.querySelectorAll(BUTTONS)].find((b) => !fruitless.has(b) && offersMore(b));

  return {
    state,
    isUnfinished: () => Boolean(nextButton()),
    // Called when the page is quiet. It says whether it clicked.
    loadMore() {
      if (last) {
        const now = new Set(linksNow());
        state.addedLinks ||= [...now].some((link) => !last.links.has(link));
        // Some buttons replace the rows instead of adding to them.
        for (const link of last.links) if (!now.has(link)) state.links.add(link);
        if (document.body.innerText === last.text) fruitless.add(last.button);
      }
      const button = state.clicks < MAX_CLICKS && nextButton();
      last = button ? { button, text: document.body.innerText, links: new Set(linksNow()) } : null;
      if (!button) return false;
      guard();
      state.clicks += 1;
      button.click();
      return true;
    },
    // Only for a page that is cut off from the network, since a handler may do anything.
    async runHandlers() {
      last = null;
      guard();
      navigator.sendBeacon = WebSocket.prototype.send = () => true;
      for (const element of [...document.querySelectorAll("[onclick], a[href^='javascript:']")].slice(0, MAX_HANDLERS)) {
        const label = labelOf(element);
        if (!label || (label.length < LONGEST_LABEL && buying.test(label) && !element.querySelector("button, a"))) continue;
        element.click();
        // A `javascript:` address runs a moment later, and the next click would cancel it.
        if (element.href?.startsWith?.("javascript:")) await new Promise((resolve) => setTimeout(resolve));
      }
      await new Promise((resolve) => setTimeout(resolve, 50));
    },
  };
}
