// The page as plain HTML: open shadow roots flattened, without scripts or the consent overlay.
(maxLength) => {
  const outcome = window.__openceres.finish();
  const inert = document.implementation.createHTMLDocument("");
  const LEFT_OUT = "script:not([type='application/ld+json']), noscript, template, [data-openceres-overlay]";

  const childrenOf = (element) => {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : element.childNodes;
  };

  const root = inert.importNode(document.documentElement, false);
  const pending = [[document.documentElement, root]];
  while (pending.length) {
    const [element, copy] = pending.pop();
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.TEXT_NODE) copy.append(child.data);
      if (child.nodeType !== Node.ELEMENT_NODE || child.matches(LEFT_OUT)) continue;
      // A shadow root's styles would spill over the whole page.
      if (child.matches("style, link") && child.getRootNode() !== document) continue;
      const childCopy = copy.appendChild(inert.importNode(child, false));
      if (child instanceof HTMLStyleElement && !child.textContent.trim() && child.sheet) {
        childCopy.textContent = [...child.sheet.cssRules].map((rule) => rule.cssText).join("\n");
      } else {
        pending.push([child, childCopy]);
      }
    }
  }
  // The text is UTF-8 now, whatever the page was served in.
  for (const meta of root.querySelectorAll("meta[charset], meta[http-equiv=content-type i]")) meta.remove();

  const html = (document.compatMode === "CSS1Compat" ? "<!DOCTYPE html>" : "") + root.outerHTML;
  return { ...outcome, html: html.length > maxLength ? null : html.toWellFormed() };
}
