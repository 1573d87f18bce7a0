// The side panel: the selected item and its true neighbours.
import { card } from "./card";
import * as data from "./data";
import { byId, make } from "./dom";

export function showSelection(index: number | null, select: (index: number) => void): void {
  byId("hint").hidden = index !== null;
  byId("selection").hidden = index === null;
  if (index === null) return;

  const cosine = data.metric === "cosine";
  const found = data.exact ? "Nearest neighbours" : "Nearest neighbours (approximate)";
  byId("neighbors-title").textContent = `${found}, by ${cosine ? "cosine" : "distance"}`;
  byId("selected").replaceChildren(card(data.item(index)));
  byId("neighbors").replaceChildren(
    ...data.neighbors(index).map(({ index, score }) => {
      const item = data.item(index);
      const figure = cosine ? score.toFixed(2) : Math.abs(score).toPrecision(3);
      const button = make("button", "", card(item, figure));
      button.title = item.id;
      button.onclick = () => select(index);
      return button;
    }),
  );
}
