"use strict";

// Inside Airflow, follow its theme switch. Elsewhere the style sheet follows the system.
function followAirflowTheme() {
  let host = window.frameElement?.ownerDocument.documentElement;
  if (host?.querySelector("main[data-section]")) host = window.parent.frameElement?.ownerDocument.documentElement;
  if (!host) return;
  const follow = () => {
    document.documentElement.dataset.theme = host.classList.contains("dark") ? "dark" : "light";
  };
  new MutationObserver(follow).observe(host, { attributeFilter: ["class"] });
  follow();
}

// No script runs in the frame and none can reach into it, so only a fragment can scroll it. A data: URL has no origin.
function showSpot(fact) {
  const inspector = fact.closest(".inspector");
  const frame = inspector.querySelector("iframe");
  const address = `data:text/html;charset=utf-8,${encodeURIComponent(frame.srcdoc)}#${fact.dataset.spot}`;
  const LONGEST_URL = 2 * 1024 * 1024;
  if (address.length < LONGEST_URL) frame.contentWindow.location.replace(address);
  inspector.querySelector("[aria-current]")?.removeAttribute("aria-current");
  fact.setAttribute("aria-current", "true");
}

// Airflow's frame may not load another page around itself, so the link is followed from that page's own document.
function leaveFrame(link) {
  const host = window.frameElement.ownerDocument;
  const outer = host.createElement("a");
  outer.href = link.href;
  host.body.append(outer);
  outer.click();
  outer.remove();
}

// A click takes the text under it, and a drag what it covers. The stored page itself still runs nothing.
function listenForPointing(frame, form) {
  const page = frame.contentDocument;
  const mark = (element) => {
    page.querySelector("[data-openceres-chosen]")?.removeAttribute("data-openceres-chosen");
    element?.setAttribute("data-openceres-chosen", "");
    return element;
  };
  mark(page.querySelector(`[data-openceres-at="${Number(form.elements.at.value) || -1}"]`))?.scrollIntoView({ block: "center" });
  page.addEventListener("click", (event) => {
    const element = event.target.closest("[data-openceres-at]");
    if (!element || event.target.closest("summary")) return;
    event.preventDefault();
    const selection = page.getSelection();
    const isOneLine = !element.innerText.trim().includes("\n");
    const clicked = isOneLine ? element.innerText : selection.anchorNode?.nodeValue;
    const text = (selection.toString() || clicked || element.alt || "").replace(/\s+/g, " ").trim();
    if (!text) return;
    mark(element);
    form.elements.value.value = text;
    form.elements.at.value = element.dataset.openceresAt;
    for (const stale of document.querySelectorAll(".effect")) stale.remove();
    form.elements.name.focus({ preventScroll: true });
  });
}

// Only the parts that were changed are sent, so that a save undoes nobody else's.
function listenForAnswers(form) {
  const parts = [...document.querySelectorAll("[data-part]:has([type=radio])")];
  const selected = () => parts.filter((part) => part.querySelector("[data-selects]").checked);
  const verdictOf = (part) => part.querySelector("[type=radio]:checked").value;
  const setVerdict = (part, verdict) => {
    part.querySelector(`[type=radio][value=${verdict}]`).checked = true;
    for (const member of parts) if (member.dataset.group === part.dataset.part) setVerdict(member, verdict);
  };
  const update = () => {
    const answers = {};
    for (const part of parts) {
      const members = parts.filter((member) => member.dataset.group === part.dataset.part);
      const own = members.some((member) => verdictOf(member) === "keep") ? "keep" : "drop";
      if (members.length) part.querySelector(`[value=${own}]`).checked = true;
      const typed = [...part.querySelectorAll("[data-name]")].filter((control) => control.value.trim());
      const isChanged = ((!members.length || "folds" in part.dataset) && verdictOf(part) !== part.dataset.was) || (typed.length > 0 && verdictOf(part) === "keep");
      part.classList.toggle("changed", isChanged);
      if (!isChanged) continue;
      answers[part.dataset.part] = Object.fromEntries(typed.map((control) => [control.dataset.name, control.value]));
      answers[part.dataset.part].verdict = verdictOf(part);
    }
    const changes = Object.keys(answers).length;
    form.elements.answers.value = JSON.stringify(answers);
    form.querySelector("button").disabled = !changes;
    form.querySelector("[data-count]").textContent = changes ? `${changes} changed` : "";
    document.getElementById("selection").hidden = !selected().length;
    document.getElementById("hint").hidden = selected().length > 0;
    document.querySelector("#selection [data-count]").textContent = `${selected().length} selected`;
  };
  document.addEventListener("input", ({ target }) => {
    const part = target.closest("[data-part]");
    if (target.type === "radio" && target.value !== "subject") setVerdict(part, target.value);
    if (target.dataset.name && target.value) setVerdict(part, "keep");
    if (target.matches("[data-selects-all]")) {
      for (const box of target.closest("section").querySelectorAll("[data-selects]")) box.checked = target.checked;
    }
    for (const own of target.dataset.fills ? selected() : []) {
      const control = own.querySelector(`[data-name=${target.dataset.fills}]`);
      if (control) control.value = target.value;
      if (control) setVerdict(own, "keep");
    }
    update();
  });
  let lastSelected;
  document.addEventListener("click", ({ target, shiftKey }) => {
    if (target.matches("[data-selects]")) {
      const at = parts.indexOf(target.closest("[data-part]"));
      const range = shiftKey && lastSelected >= 0 ? parts.slice(Math.min(at, lastSelected), Math.max(at, lastSelected) + 1) : [];
      for (const part of range) if (part.checkVisibility()) part.querySelector("[data-selects]").checked = target.checked;
      lastSelected = at;
    }
    if (!target.dataset.sets) return;
    for (const part of selected()) setVerdict(part, target.dataset.sets);
    for (const box of document.querySelectorAll("[data-selects], [data-selects-all]")) box.checked = false;
    update();
  });
  update();
  document.querySelector(".at-fault")?.scrollIntoView({ block: "center" });
}

followAirflowTheme();

document.addEventListener("click", ({ target }) => {
  if (!target.dataset?.shows) return;
  for (const button of document.querySelectorAll("[data-shows]")) {
    button.setAttribute("aria-pressed", button === target);
    document.getElementById(button.dataset.shows).hidden = button !== target;
  }
});

document.addEventListener("click", (event) => {
  const link = event.target.closest?.("a[data-top]");
  if (!link || !window.frameElement || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  leaveFrame(link);
});

// What is on screen would no longer be what gets saved.
document.addEventListener("input", (event) => {
  if (event.target.closest("#pointer")) for (const stale of document.querySelectorAll(".effect")) stale.remove();
});

for (const type of ["click", "keydown"]) {
  document.addEventListener(type, (event) => {
    const fact = event.target.closest?.("[data-spot]");
    if (fact && !event.target.closest("a") && (type === "click" || event.key === "Enter")) showSpot(fact);
  });
}

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submits]")) event.target.form.requestSubmit();
});

window.addEventListener("load", () => {
  document.querySelector("[popover][data-open]")?.showPopover();
  const review = document.getElementById("review");
  if (review) listenForAnswers(review);
  const pointer = document.getElementById("pointer");
  if (pointer) listenForPointing(document.querySelector(".pointing iframe"), pointer);
  const chosen = document.querySelector("[data-spot][aria-current]");
  if (!chosen) return;
  const list = chosen.parentElement;
  list.scrollTop = chosen.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 3;
  showSpot(chosen);
});
