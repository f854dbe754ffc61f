/** An element that the page's template must have. */
export function byId<Type extends Element = HTMLElement>(id: string): Type {
  const element = document.querySelector<Type>(`#${id}`);
  if (!element) throw new Error(`keygait: the page has no element with the id "${id}".`);
  return element;
}

/** Writes an element's `data-text` into it, with its `{placeholders}` filled. */
export function fillText(element: HTMLElement, values: Record<string, string | number>): void {
  element.textContent = (element.dataset.text ?? '').replace(/\{(\w+)\}/g, (all, name) => String(values[name] ?? all));
}

export function svg(tag: string, attributes: Record<string, string | number>): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
