"use strict";

// Inside Airflow, follow its theme switch. Elsewhere the style sheet follows the system.
function followAirflowTheme() {
  const host = window.frameElement?.ownerDocument.documentElement;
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

followAirflowTheme();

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
  const pointer = document.getElementById("pointer");
  if (pointer) listenForPointing(document.querySelector(".pointing iframe"), pointer);
  const chosen = document.querySelector("[data-spot][aria-current]");
  if (!chosen) return;
  const list = chosen.parentElement;
  list.scrollTop = chosen.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 3;
  showSpot(chosen);
});
