// The item under the pointer.
import { card } from "./card";
import * as data from "./data";
import { byId } from "./dom";

const GAP = 14;

export function showTooltip(index: number, [x, y]: [number, number]): void {
  const tooltip = byId("tooltip");
  const map = byId("map");
  tooltip.replaceChildren(card(data.item(index)));
  tooltip.hidden = false;
  // It opens towards the middle of the map, so that it never leaves it.
  const [left, up] = [x > map.clientWidth / 2, y > map.clientHeight / 2];
  tooltip.style.left = `${x + (left ? -GAP : GAP)}px`;
  tooltip.style.top = `${y + (up ? -GAP : GAP)}px`;
  tooltip.style.translate = `${left ? -100 : 0}% ${up ? -100 : 0}%`;
}

export function hideTooltip(): void {
  byId("tooltip").hidden = true;
}
