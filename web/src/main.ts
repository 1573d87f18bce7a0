import * as data from "./data";
import { byId, make } from "./dom";
import { showLegend } from "./legend";
import { drawLinks } from "./links";
import { showSelection } from "./panel";
import { drawScatter } from "./scatter";
import "./style.css";
import { hideTooltip, showTooltip } from "./tooltip";

async function start(): Promise<void> {
  document.title = `${data.title} · Vicinal`;
  byId("title").textContent = data.title;
  byId("about").textContent = data.about;
  showLegend((kind) => {
    if (kind === null) void scatter.unfilter();
    else void scatter.filter([...data.classOf.keys()].filter((at) => data.classOf[at] === kind));
  });

  const scatter = await drawScatter();
  let selected: number | null = null;
  function select(index: number | null): void {
    selected = index;
    showSelection(index, (next) => {
      scatter.select([next], { preventEvent: true });
      select(next);
    });
    drawLinks(scatter, index);
  }
  scatter.subscribe("select", ({ points }) => select(points.at(-1) ?? null));
  scatter.subscribe("deselect", () => select(null));
  scatter.subscribe("drawing", () => drawLinks(scatter, selected));
  scatter.subscribe("pointOver", (index) => showTooltip(index, scatter.getScreenPosition(index)!));
  scatter.subscribe("pointOut", hideTooltip);
  scatter.subscribe("view", hideTooltip);
  byId("reset").onclick = () => scatter.reset();
  document.body.dataset.ready = "true";
}

start().catch((error: unknown) => {
  const message = `The map could not be drawn. It needs a browser with WebGL. (${error})`;
  byId("map").replaceChildren(make("p", "failure", message));
});
