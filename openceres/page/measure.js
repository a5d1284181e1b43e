// Lays out marked HTML (see marking.py) and returns the shown fields' boxes and styles as JSON.
(html, mark) => {
  document.open();
  document.write(html);
  document.close();
  if (document.readyState === "loading") throw new Error("the page was not parsed to its end");

  const marked = [];
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (walker.currentNode.data.includes(mark)) marked.push(walker.currentNode);

  // The parser may have merged several fields into one text node.
  const fields = [];
  for (const node of marked) {
    const pieces = node.data.split(mark);
    let text = pieces[0];
    for (let i = 1; i + 1 < pieces.length; i += 2) {
      fields.push([Number(pieces[i]), node, text.length, text.length + pieces[i + 1].length]);
      text += pieces[i + 1];
    }
    node.data = text;
  }

  // Some pages stay hidden until a script of theirs has run.
  for (const element of [document.documentElement, document.body].filter(Boolean)) {
    element.style.setProperty("visibility", "visible", "important");
    if (getComputedStyle(element).display === "none") element.style.setProperty("display", "block", "important");
  }

  const leftToRight = getComputedStyle(document.body ?? document.documentElement).direction !== "rtl";
  // The line is drawn through all that an element holds, but its children's styles do not say so.
  const isStruck = (element) =>
    element !== null &&
    (getComputedStyle(element).textDecorationLine.includes("line-through") || isStruck(element.parentElement));
  const range = document.createRange();
  const boxes = [];
  for (const [index, node, start, end] of fields) {
    range.setStart(node, start);
    range.setEnd(node, end);
    const { left, top, right, bottom } = range.getBoundingClientRect();
    if (right <= left || bottom <= top || bottom <= 0 || (leftToRight && right <= 0)) continue;
    const style = getComputedStyle(node.parentElement);
    if (style.visibility !== "visible") continue;
    const rtl = style.direction === "rtl";
    const sides = { start: rtl ? "right" : "left", end: rtl ? "left" : "right" };
    const align = sides[style.textAlign] ?? style.textAlign.replace(/^-\w+-/, "");
    const weight = Math.round(Number(style.fontWeight));
    const font = [style.fontFamily, parseFloat(style.fontSize), weight];
    boxes.push([index, left, top, right, bottom, ...font, align, isStruck(node.parentElement)]);
  }
  return JSON.stringify(boxes);
}
