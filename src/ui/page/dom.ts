/** Builds elements. A string only ever becomes a text node, so no user's text can turn into markup. */

export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | undefined>>;

export function nodesOf(child: Child): (Node | string)[] {
  if (!child) return [];
  return typeof child === 'string' || child instanceof Node ? [child] : child.flatMap(nodesOf);
}

function filled<E extends Element>(element: E, attributes: Attributes | string, children: Child): E {
  const entries = Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes);
  for (const [name, value] of entries)
    if (value !== undefined && value !== '') element.setAttribute(name, String(value));
  element.append(...nodesOf(children));
  return element;
}

/** `attributes` may be just the class. */
export function html(
  tag: keyof HTMLElementTagNameMap,
  attributes: Attributes | string,
  ...children: Child[]
): HTMLElement {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(
  tag: keyof SVGElementTagNameMap,
  attributes: Attributes | string,
  ...children: Child[]
): SVGElement {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}
