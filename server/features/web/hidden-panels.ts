// Documentation keeps code in tabs and folded sections. They are hidden only until a click, so they count as content.

/** Panels by their role, and by their class in Bootstrap, MkDocs and VitePress, which give them no role. */
const PANELS = '[role="tabpanel"], [hidden="until-found"], .tab-pane, .tabbed-block, .vp-code-group .blocks > div';
const TABS = '[role="tab"], [data-toggle="tab"], [data-bs-toggle="tab"], .tabbed-labels > label, .vp-code-group label';
const FURNITURE = 'nav, header, footer, dialog, [role="navigation"], [role="menu"]';

/** Shows each panel under the name of its tab. Whatever else a page hides stays hidden. */
export function revealPanels(document: Document): void {
  const titles = new Map<Element, string | undefined>();
  for (const panel of document.querySelectorAll(PANELS)) titles.set(panel, tabOf(panel)?.textContent);
  for (const button of document.querySelectorAll('[aria-expanded][aria-controls]:not([aria-haspopup], input)')) {
    const section = namedBy(button, 'aria-controls');
    if (section && !button.closest(FURNITURE) && !titles.has(section)) titles.set(section, button.textContent);
  }

  for (const [panel, title] of titles) {
    if (panel.closest(FURNITURE)) continue;
    // Its own and its container's class names, such as `tabs-container`, would have it taken for a menu.
    for (const element of [panel, panel.parentElement, panel.parentElement?.parentElement])
      if (element === panel || /tab/i.test(element?.getAttribute('class') ?? '')) element?.removeAttribute('class');
    for (const name of ['hidden', 'aria-hidden', 'style', 'role', 'id']) panel.removeAttribute(name);
    if (!title?.trim()) continue;
    const label = document.createElement('p');
    label.textContent = `${title.trim()}:`;
    panel.prepend(label);
  }
}

function namedBy(element: Element, attribute: string): Element | null {
  const id = element.getAttribute(attribute);
  return id ? element.ownerDocument.getElementById(id) : null;
}

/** The tab that it names, or else the one that has the same place among the nearest tabs as the panel has among its own kind. */
function tabOf(panel: Element): Element | undefined {
  const named = namedBy(panel, 'aria-labelledby');
  if (named) return named;
  const siblings = [...(panel.parentElement?.children ?? [])].filter((sibling) => sibling.matches(PANELS));
  const tabsIn = (group?: Element | null): Element[] =>
    [...(group?.querySelectorAll(TABS) ?? [])].filter((tab) => !siblings.some((sibling) => sibling.contains(tab)));
  const groups = [panel.parentElement, panel.parentElement?.parentElement];
  return groups.map(tabsIn).find(({ length }) => length === siblings.length)?.[siblings.indexOf(panel)];
}
