// A browser styles, lays out and paints a new element from nothing, but an old one only where it has changed.

function patchAttributes(shown: Element, model: Element): void {
  const names = model.getAttributeNames();
  for (const name of shown.getAttributeNames()) if (!names.includes(name)) shown.removeAttribute(name);
  for (const name of names) {
    const value = model.getAttribute(name) as string;
    if (shown.getAttribute(name) === value) continue;
    if (name.includes(":")) shown.setAttributeNodeNS(model.getAttributeNode(name)?.cloneNode() as Attr);
    else shown.setAttribute(name, value);
  }
}

function patchChildren(shown: Element, model: Element): void {
  let old = shown.firstChild;
  for (let child = model.firstChild; child; child = child.nextSibling) {
    const next = old?.nextSibling ?? null;
    if (old) patch(old, child);
    else shown.append(child.cloneNode(true));
    old = next;
  }
  while (old) {
    const next = old.nextSibling;
    old.remove();
    old = next;
  }
}

/** Makes `shown` look like `model`, which stays as it is. Only markup is copied: no listener, and no canvas's pixels. */
export function patch(shown: ChildNode, model: Node): void {
  if (shown.isEqualNode(model)) return;
  if (shown.nodeName !== model.nodeName) shown.replaceWith(model.cloneNode(true));
  else if (shown instanceof Element && model instanceof Element) {
    patchAttributes(shown, model);
    patchChildren(shown, model);
  } else shown.nodeValue = model.nodeValue;
}
