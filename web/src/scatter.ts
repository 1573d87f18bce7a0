// The points, drawn by WebGL, with pan and zoom.
import createScatterplot from "regl-scatterplot";
import * as data from "./data";
import { byId } from "./dom";

export type Scatter = ReturnType<typeof createScatterplot>;

/** The positions within WebGL's square, at one scale for both axes, and how far each reaches. */
function normalised(): { values: Float32Array; reach: number }[] {
  const axes = [0, 1].map((axis) => {
    const values = data.positions.filter((_, at) => at % 2 === axis);
    const low = values.reduce((a, b) => Math.min(a, b));
    const high = values.reduce((a, b) => Math.max(a, b));
    return { values, middle: (low + high) / 2, reach: (high - low) / 2 };
  });
  const scale = 1 / (Math.max(axes[0].reach, axes[1].reach) || 1);
  return axes.map(({ values, middle, reach }) => ({
    values: values.map((value) => (value - middle) * scale),
    reach: reach * scale,
  }));
}

export async function drawScatter(): Promise<Scatter> {
  const canvas = byId<HTMLCanvasElement>("points");
  const [x, y] = normalised();
  const fit = Math.max(y.reach, (x.reach * canvas.clientHeight) / canvas.clientWidth) || 1;
  const scatter = createScatterplot({
    canvas,
    pointSize: Math.max(1.5, Math.min(11, 190 / Math.sqrt(data.count))),
    pointSizeSelected: 2,
    pointOutlineWidth: 1,
    pointColor: data.classes.map((kind) => kind.colour),
    colorBy: "valueA",
    opacity: 0.85,
    cameraDistance: 1.1 * fit,
  });
  const points = { x: x.values, y: y.values, valueA: data.classOf };
  await scatter.draw(points, { zDataType: "categorical" });
  return scatter;
}
