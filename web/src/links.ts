// Lines from the selected point to its true neighbours. A long one shows where the map misleads.
import * as data from "./data";
import { byId } from "./dom";
import type { Scatter } from "./scatter";

export function drawLinks(scatter: Scatter, index: number | null): void {
  const canvas = byId<HTMLCanvasElement>("links");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const from = index === null ? undefined : scatter.getScreenPosition(index);
  if (index === null || !from) return;

  const pen = canvas.getContext("2d")!;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.strokeStyle = getComputedStyle(canvas).color;
  const ring = ([x, y]: [number, number], radius: number) => {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  };
  for (const neighbor of data.neighbors(index)) {
    const to = scatter.getScreenPosition(neighbor.index)!;
    pen.moveTo(...from);
    pen.lineTo(...to);
    ring(to, 6);
  }
  pen.globalAlpha = 0.6;
  pen.stroke();
  pen.beginPath();
  ring(from, 9);
  pen.globalAlpha = 1;
  pen.lineWidth = 2;
  pen.stroke();
}
