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

followAirflowTheme();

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
  const chosen = document.querySelector("[data-spot][aria-current]");
  if (!chosen) return;
  chosen.scrollIntoView({ block: "nearest" });
  showSpot(chosen);
});
