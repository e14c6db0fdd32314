// The controls, and the loop that plays the run.

import { element, frames, header, momentAt } from "replay/data.js";
import { draw, isShown } from "replay/draw.js";
import { describe, introduce, say } from "replay/panel.js";

/** Pixels that a pointer may move, or miss an agent by, and still click it. */
const CLICK_SLACK = 6;

const canvas = element("map", HTMLCanvasElement);
const [scrub, heat, lowest, highest, find] = ["scrub", "heat", "lowest", "highest", "find"].map((id) => element(id, HTMLInputElement));
const [rate, colourBy] = ["rate", "colouring"].map((id) => element(id, HTMLSelectElement));
const [first, last] = [frames[0].tick, frames[frames.length - 1].tick];
const [low, high] = header.view;

/** @type {import("replay/draw.js").View} */
const view = { x: 0, z: 0, zoom: 1, lowest: low[1], highest: high[1], colourBy: "status", heat: false, chosen: undefined };
let [tick, isPlaying, isStale, isFitted, lastTime] = [first, true, true, true, 0];
/** Pixels moved since the pointer went down. */
let dragged = 0;

function fit() {
  const zoom = Math.min(canvas.width / (high[0] - low[0]), canvas.height / (high[2] - low[2]));
  Object.assign(view, { x: (low[0] + high[0]) / 2, z: (low[2] + high[2]) / 2, zoom });
  isFitted = true;
}

function resize() {
  canvas.width = Math.max(canvas.clientWidth * devicePixelRatio, 1);
  canvas.height = Math.max(canvas.clientHeight * devicePixelRatio, 1);
  if (isFitted) fit();
  isStale = true;
}

/** @param {MouseEvent} event @returns {[x: number, z: number]} */
const worldPoint = (event) => [
  view.x + (event.offsetX * devicePixelRatio - canvas.width / 2) / view.zoom,
  view.z + (event.offsetY * devicePixelRatio - canvas.height / 2) / view.zoom,
];

/** @param {MouseEvent} event */
function choose(event) {
  const [[x, z], moment] = [worldPoint(event), momentAt(tick)];
  let nearest = (CLICK_SLACK * devicePixelRatio) / view.zoom;
  find.value = "";
  header.ids.forEach((id, row) => {
    const gap = Math.hypot(moment.positions[3 * row] - x, moment.positions[3 * row + 2] - z) - header.groups[header.groupOf[row]].radius;
    if (gap < nearest && isShown(view, moment, row)) [nearest, find.value] = [gap, String(id)];
  });
}

/** @param {WheelEvent} event */
function zoom(event) {
  event.preventDefault();
  const before = worldPoint(event);
  view.zoom = Math.min(Math.max(view.zoom * Math.exp(-event.deltaY / 400), 1e-3), 2000);
  const after = worldPoint(event);
  view.x += before[0] - after[0];
  view.z += before[1] - after[1];
  isFitted = false;
}

/** @param {PointerEvent} event */
function pan(event) {
  if (!canvas.hasPointerCapture(event.pointerId)) return;
  dragged += Math.hypot(event.movementX, event.movementY);
  view.x -= (event.movementX * devicePixelRatio) / view.zoom;
  view.z -= (event.movementY * devicePixelRatio) / view.zoom;
  [isFitted, isStale] = [false, true];
}

function togglePlay() {
  isPlaying = !isPlaying;
  if (isPlaying && tick >= last) tick = first;
}

/** @param {number} time Milliseconds. */
function animate(time) {
  if (isPlaying) tick = Math.min(tick + (Math.min(time - lastTime, 250) / 1000 / header.dt) * Number(rate.value), last);
  lastTime = time;
  if (isPlaying || isStale) {
    isPlaying &&= tick < last;
    isStale = false;
    view.colourBy = colourBy.value;
    view.heat = heat.checked;
    [view.lowest, view.highest] = [lowest.valueAsNumber, highest.valueAsNumber];
    view.chosen = find.value === "" ? undefined : find.valueAsNumber;
    scrub.valueAsNumber = tick;
    say("play", isPlaying ? "Pause" : "Play");
    say("clock", `${(tick * header.dt).toFixed(1)} s, tick ${Math.floor(tick)}`);
    const moment = momentAt(tick);
    draw(canvas, view, moment);
    describe(view, moment);
  }
  requestAnimationFrame(animate);
}

Object.assign(scrub, { min: first, max: last });
Object.assign(lowest, { min: low[1], max: high[1], value: low[1] });
Object.assign(highest, { min: low[1], max: high[1], value: high[1] });
scrub.addEventListener("input", () => ([tick, isPlaying] = [scrub.valueAsNumber, false]));
element("play", HTMLButtonElement).addEventListener("click", togglePlay);
element("fit", HTMLButtonElement).addEventListener("click", fit);
canvas.addEventListener("wheel", zoom, { passive: false });
canvas.addEventListener("pointermove", pan);
canvas.addEventListener("pointerdown", (event) => {
  dragged = 0;
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("click", (event) => dragged < CLICK_SLACK && choose(event));
document.addEventListener("keydown", (event) => event.key === " " && event.target === document.body && togglePlay());
for (const kind of ["input", "click", "wheel", "keydown"]) document.addEventListener(kind, () => (isStale = true));
new ResizeObserver(resize).observe(canvas);
introduce();
resize();
requestAnimationFrame(animate);
