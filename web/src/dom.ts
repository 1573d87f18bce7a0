// All content enters the page through these, as text nodes and never as markup.

export function byId<Element extends HTMLElement = HTMLElement>(id: string): Element {
  return document.getElementById(id) as Element;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export function swatch(colour: string): HTMLElement {
  const dot = make("span", "swatch");
  dot.style.background = colour;
  return dot;
}
