// Builds the explorer into one HTML file, with the licences of the libraries in it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "vite";

const TARGET = "../src/vicinal/render/explorer.html";
const text = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");

const [{ output }] = await build({
  logLevel: "warn",
  build: { write: false, lib: { entry: "src/main.ts", formats: ["iife"], name: "explorer" } },
});
const script = output.find((file) => file.type === "chunk").code;
const style = output.find((file) => file.fileName.endsWith(".css")).source;
if (/<\/script|<!--/i.test(script)) throw new Error("The script cannot be inlined as it is.");

// regl-scatterplot ships as one bundle that holds all of these.
const libraries = [
  ...["regl-scatterplot", "@flekschas/utils", "camera-2d-simple", "dom-2d-camera", "earcut"],
  ...["gl-matrix", "kdbush", "pub-sub-es", "regl", "regl-line"],
];
const licences = libraries.map((name) => {
  const folder = `node_modules/${name}`;
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `== ${name} ==\n\n${text(`${folder}/${file}`).trim()}`;
});
const alsoBundled = [
  "Line drawing: MIT licence, copyright (c) 2015 Matt DesLauriers.",
  "Line simplification: BSD licence, copyright (c) 2013 Vladimir Agafonkin.",
];

const page = text("index.html")
  .replace("<!-- generated -->", "<!-- Generated from web/ by `make page`. Do not edit. -->")
  .replace("<!-- style -->", () => `<style>${style.trim()}</style>`)
  .replace("<!-- script -->", () => `<script>${script.trim()}</script>`)
  .replace("<!-- licences -->", () => `<!--\n${[...licences, ...alsoBundled].join("\n\n")}\n-->`);
writeFileSync(TARGET, page);
