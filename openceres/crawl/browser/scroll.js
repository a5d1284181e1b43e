// Scrolls the window and the largest inner panes to their ends, and keeps the rows that a virtual list throws away.
(isPlaceholder) => {
  const MAX_SCROLLS = 100;
  const MAX_SWEEP_SCROLLS = 500;
  const MAX_INNER_PANES = 3;
  const panes = new Map();
  let changed = true;
  let painted = true;
  new MutationObserver(() => (changed = true)).observe(document, { childList: true, characterData: true, subtree: true });

  // A list is known by its place, since a script may replace the element itself.
  const placeOf = (element) => {
    const parent = element.parentElement;
    return parent ? `${placeOf(parent)}>:nth-child(${[...parent.children].indexOf(element) + 1})` : ":root";
  };

  const rowsOf = (list, pane) => {
    const rows = new Map();
    for (const row of list?.children ?? []) {
      const [text, box] = [row.textContent.trim(), row.getBoundingClientRect()];
      if (!text || !box.height || (text.length < 40 && isPlaceholder.test(text))) continue;
      rows.set(`${text} ${row.querySelector("a[href]")?.href}`, { row, top: box.top + pane.scrollTop });
    }
    return rows;
  };

  // A virtual list drops rows above and adds rows below. Text that loads late changes in its place instead.
  const isRecycling = (before, now) => {
    const topsOnlyIn = (these, those) => [...these].filter(([key]) => !those.has(key)).map(([, { top }]) => top);
    const [dropped, added] = [topsOnlyIn(before, now), topsOnlyIn(now, before)];
    return dropped.length >= 2 && added.length >= 2 && Math.max(...dropped) < Math.min(...added);
  };

  const findVirtualList = (pane, { firstRows }) => {
    for (const list of [pane, ...pane.querySelectorAll(":has(> :nth-child(3))")]) {
      const [place, rows] = [placeOf(list), rowsOf(list, pane)];
      if (!firstRows.get(place)?.size) firstRows.set(place, rows);
      else if (isRecycling(firstRows.get(place), rows)) return place;
    }
    return null;
  };

  const keepRows = (pane, { list, kept }) => {
    for (const [key, { row, top }] of rowsOf(document.querySelector(list), pane)) {
      kept.set(key, { row: row.cloneNode(true), top });
    }
  };

  const moveTo = (pane, state, top) => {
    [state.top, painted] = [top, false];
    state.scrolls += 1;
    pane.scrollTo({ top, behavior: "instant" });
    requestAnimationFrame(() => requestAnimationFrame(() => (painted = true)));
    return true;
  };

  const roomBelow = (pane, state) => pane.scrollHeight - pane.clientHeight - state.top;
  const isOverLimit = (state) => state.scrolls >= (state.list ? MAX_SWEEP_SCROLLS : MAX_SCROLLS);

  // A screen a step or, on a long page, a twentieth of it. A virtual list is swept again from the top, skipping nothing.
  const advance = (pane, state, loading) => {
    if (state.list) {
      if (loading) return true;
      keepRows(pane, state);
    } else if (changed && pane.scrollHeight > pane.clientHeight) {
      changed = false;
      if ((state.list = findVirtualList(pane, state))) return moveTo(pane, state, 0);
    }
    if (roomBelow(pane, state) < 1 || isOverLimit(state)) return false;
    const stride = state.list ? 0.8 * pane.clientHeight : Math.max(pane.clientHeight, pane.scrollHeight / 20);
    return moveTo(pane, state, state.top + Math.min(stride, roomBelow(pane, state)));
  };

  const add = (pane) => {
    changed = true;
    panes.set(pane, { top: 0, scrolls: 0, firstRows: new Map(), list: null, kept: new Map() });
  };

  return {
    // Each of these two says whether it did anything.
    step(loading) {
      if (!panes.size) add(document.scrollingElement ?? document.documentElement);
      if (!painted) return true;
      const wasChanged = changed;
      return [...panes].some(([pane, state]) => ((changed = wasChanged), advance(pane, state, loading)));
    },
    addInnerPanes() {
      const found = [...document.querySelectorAll("body, body :not(nav, nav *, aside, aside *, select, textarea, pre)")]
        .filter((pane) => pane.clientHeight >= 100 && pane.scrollHeight > 1.5 * pane.clientHeight && !panes.has(pane))
        .filter((pane) => /auto|scroll/.test(getComputedStyle(pane).overflowY))
        .sort((a, b) => b.scrollHeight - a.scrollHeight)
        .slice(0, MAX_INNER_PANES + 1 - panes.size);
      found.forEach(add);
      return found.length > 0;
    },
    renewAllowance: () => panes.forEach((state) => (state.scrolls = 0)),
    isUnfinished: () => [...panes].some(([pane, state]) => roomBelow(pane, state) >= 1),
    // Writes every row that was seen into its list, and says whether there was such a list.
    restoreRows() {
      const virtual = [...panes.values()].filter(({ list }) => list);
      for (const { list, kept } of virtual) {
        const rows = [...kept.values()].sort((a, b) => a.top - b.top);
        document.querySelector(list)?.replaceChildren(...rows.map(({ row }) => row));
      }
      return virtual.length > 0;
    },
  };
}
