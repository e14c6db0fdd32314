// Shades the map by the density now, or by the time lost over the whole run.

import { css, ramp } from "replay/colours.js";
import { frames, header, momentAt } from "replay/data.js";
import { isInSlice, isShown, scale, view } from "replay/view.js";

/** @typedef {import("replay/data.js").Moment} Moment */
/** @typedef {import("replay/data.js").Jam} Jam */

export const OVERLAYS = ["none", "density", "jams"];
/** How many frames are searched for the top of the density scale. */
const PROBES = 16;
/** Two jams are one within so many cells. */
const SAME_JAM = 6;

/** In metres, and at least 8 pixels. */
const densityCell = () => Math.max(2, 2 ** Math.ceil(Math.log2((8 * devicePixelRatio) / scale())));

/** @param {Moment} moment @param {number} cell @returns {{x: number, z: number, density: number}[]} */
function densities(moment, cell) {
  const weight = header.agents / header.ids.length / cell ** 2;
  const cells = new Map();
  for (let row = 0; row < header.ids.length; row++) {
    if (!isShown(moment, row)) continue;
    const [x, z] = [Math.floor(moment.positions[3 * row] / cell), Math.floor(moment.positions[3 * row + 2] / cell)];
    const key = x * 2 ** 24 + z;
    if (!cells.has(key)) cells.set(key, { x: x * cell, z: z * cell, density: 0 });
    cells.get(key).density += weight;
  }
  return [...cells.values()];
}

const top = { key: "", density: 0 };

/** The scale fits the run and the size of a cell, and stays as it is while the run plays. @param {number} cell */
function topDensity(cell) {
  const key = [cell, view.lowest, view.highest].join();
  if (key !== top.key) {
    const probed = frames.filter((_, index) => index % Math.ceil(frames.length / PROBES) === 0);
    const all = probed.flatMap((frame) => densities(momentAt(frame.tick), cell));
    Object.assign(top, { key, density: all.reduce((most, { density }) => Math.max(most, density), 1 / cell ** 2) });
  }
  return top.density;
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} z @param {number} size @param {number} share */
function shade(context, x, z, size, share) {
  context.fillStyle = css(ramp(share), 0.15 + 0.75 * Math.sqrt(share));
  context.fillRect(x, z, size, size);
}

/** @param {CanvasRenderingContext2D} context @param {Moment} moment */
export function drawOverlay(context, moment) {
  if (view.overlay === "density") {
    const cell = densityCell();
    const most = topDensity(cell);
    for (const { x, z, density } of densities(moment, cell)) shade(context, x, z, cell, Math.min(density / most, 1));
  } else if (view.overlay === "jams") {
    const { cells } = header.jams;
    const size = Math.max(header.jams.size, (6 * devicePixelRatio) / scale());
    for (const [x, y, z, seconds] of [...cells].reverse()) {
      if (isInSlice(y)) shade(context, x - size / 2, z - size / 2, size, Math.sqrt(seconds / cells[0][3]));
    }
  }
}

/** @returns {{title: string, swatches: import("replay/data.js").Swatch[]}} */
export function overlayKey() {
  const key = (/** @type {string} */ title, /** @type {(share: number) => string} */ name) => ({
    title,
    swatches: [0.25, 0.5, 1].map((share) => ({ name: name(share), colour: ramp(share) })),
  });
  const short = (/** @type {number} */ value) => Number(value.toPrecision(2));
  const { size, cells } = header.jams;
  if (view.overlay === "density") {
    const cell = densityCell();
    return key(`Agents now, in squares of ${cell} m.`, (share) => `${short(share * topDensity(cell))} per m²`);
  }
  if (view.overlay === "jams" && cells.length > 0) {
    return key(`Time held up in the whole run, in squares of ${size} m.`, (share) => `${short(share ** 2 * cells[0][3])} s`);
  }
  return { title: "", swatches: [] };
}

/** The worst places that lie apart, each with the time lost round it. @param {number} count @returns {Jam[]} */
export function worstJams(count) {
  /** @type {Jam[]} */
  const places = [];
  for (const [x, y, z, seconds, tick] of header.jams.cells) {
    const near = places.find((place) => Math.hypot(place[0] - x, place[2] - z) <= SAME_JAM * header.jams.size && Math.abs(place[1] - y) < 2);
    if (near) near[3] += seconds;
    else places.push([x, y, z, seconds, tick]);
  }
  return places.sort((a, b) => b[3] - a[3]).slice(0, count);
}
