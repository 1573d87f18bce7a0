// The data that src/vicinal/render/page.py writes into the page.
import { byId } from "./dom";

export interface Class {
  name: string | null;
  colour: string;
}

export interface Item {
  index: number;
  id: string;
  kind: Class;
  text?: string;
  picture?: string;
}

export interface Neighbor {
  index: number;
  score: number;
}

interface Payload {
  title: string;
  about: string;
  metric: string;
  exact: boolean;
  ids: string[];
  texts: string[] | null;
  classes: Class[];
  classOf: string;
  positions: string;
  neighbors: string;
  scores: string;
}

function unpack(base64: string): ArrayBuffer {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes.buffer;
}

const payload: Payload = JSON.parse(byId("data").textContent);
const thumbnails = byId("thumbnails").textContent.split(" ");
const rows = new Int32Array(unpack(payload.neighbors));
const scores = new Float32Array(unpack(payload.scores));

export const { title, about, metric, exact, classes } = payload;
export const count = payload.ids.length;
export const classOf = new Int32Array(unpack(payload.classOf));
/** x and y of each item in turn. */
export const positions = new Float32Array(unpack(payload.positions));

export function item(index: number): Item {
  return {
    index,
    id: payload.ids[index],
    kind: classes[classOf[index]],
    text: payload.texts?.[index],
    picture: thumbnails[index] ? `data:image/jpeg;base64,${thumbnails[index]}` : undefined,
  };
}

/** Nearest first, in the embedding space and not on the map. */
export function neighbors(index: number): Neighbor[] {
  const k = rows.length / count;
  return Array.from({ length: k }, (_, rank) => ({
    index: rows[index * k + rank],
    score: scores[index * k + rank],
  }));
}
