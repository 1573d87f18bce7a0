// One item as the tooltip and the side panel show it.
import type { Item } from "./data";
import { make, swatch } from "./dom";

export function card(item: Item, figure?: string): HTMLElement {
  const element = make("span", item.picture ? "card pictured" : "card");
  if (item.picture) {
    const image = make("img", "");
    image.src = item.picture;
    image.alt = item.id;
    element.append(image);
  }
  if (item.text) element.append(make("span", "text", item.text));
  const caption = make("span", "caption");
  if (item.kind.name !== null) {
    caption.append(swatch(item.kind.colour), make("span", "label", item.kind.name));
  }
  if (figure) caption.append(make("span", "figure", figure));
  element.append(caption, make("span", "id", item.id));
  return element;
}
