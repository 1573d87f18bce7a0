// The labels with their colours. A click shows one label alone, and a second click all again.
import * as data from "./data";
import { byId, make, swatch } from "./dom";

const MOST_LISTED = 500;

export function showLegend(isolate: (kind: number | null) => void): void {
  const legend = byId("legend");
  legend.hidden = data.classes.every((kind) => kind.name === null);
  const sizes = data.classes.map(() => 0);
  for (const kind of data.classOf) sizes[kind]++;

  let isolated: number | null = null;
  const buttons = data.classes.slice(0, MOST_LISTED).map(({ name, colour }, kind) => {
    const size = make("span", "figure", sizes[kind].toLocaleString());
    const button = make("button", "", swatch(colour), name ?? "no label", size);
    button.onclick = () => {
      isolated = isolated === kind ? null : kind;
      buttons.forEach((each, at) => (each.ariaPressed = String(at === isolated)));
      isolate(isolated);
    };
    return button;
  });
  legend.replaceChildren(...buttons);
  if (sizes.length > MOST_LISTED) legend.append(`and ${sizes.length - MOST_LISTED} more`);
}
