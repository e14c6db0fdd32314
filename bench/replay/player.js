// Starts the page, and draws it again whenever the view has changed.

import { readAddress, writeAddress } from "replay/address.js";
import { listenToControls, showControls } from "replay/controls.js";
import { element, header, lastTick, momentAt } from "replay/data.js";
import { draw } from "replay/draw.js";
import { describe, introduce } from "replay/panel.js";
import { listenToPointers } from "replay/pointer.js";
import { drawTimeline, timeline } from "replay/timeline.js";
import { aim, map, view } from "replay/view.js";

/** A frame that took longer, in milliseconds, does not make the run jump. */
const LONGEST_FRAME = 250;

const rate = element("rate", HTMLSelectElement);
/** The view as it was last drawn. */
let drawn = "";
let lastTime = performance.now();

function show() {
  const moment = momentAt(view.tick);
  aim(moment);
  draw(moment);
  describe(moment);
  showControls();
  writeAddress();
  drawn = JSON.stringify(view);
}

function resize() {
  for (const canvas of [map, timeline]) {
    canvas.width = Math.max(canvas.clientWidth * devicePixelRatio, 1);
    canvas.height = Math.max(canvas.clientHeight * devicePixelRatio, 1);
  }
  drawTimeline();
  show();
}

/** @param {number} time Milliseconds. */
function animate(time) {
  if (view.isPlaying) {
    const seconds = Math.min(Math.max(time - lastTime, 0), LONGEST_FRAME) / 1000;
    view.tick = Math.min(view.tick + (seconds / header.dt) * Number(rate.value), lastTick);
    view.isPlaying = view.tick < lastTick;
  }
  lastTime = time;
  if (JSON.stringify(view) !== drawn) show();
  requestAnimationFrame(animate);
}

introduce();
listenToControls();
listenToPointers();
readAddress();
addEventListener("hashchange", readAddress);
new ResizeObserver(resize).observe(map);
resize();
requestAnimationFrame(animate);
