// What the page shows: the time, the camera and the chosen agent. The controls change it, and the rest reads it.

import { ABSENT, element, firstTick, frameAt, frames, header, lastTick, rowOf } from "replay/data.js";

/** @typedef {import("replay/data.js").Moment} Moment */

export const map = element("map", HTMLCanvasElement);
export const [low, high] = header.view;
/** The metres across the map's shorter side: the limits, and for a close look. */
const [NARROWEST, WIDEST, CLOSE] = [0.5, 1e6, 40];

export const view = {
  tick: firstTick,
  isPlaying: true,
  /** The world point at the middle of the map. */
  x: 0,
  z: 0,
  /** Metres across the map's shorter side, so that an address shows as much on any screen. */
  span: 1,
  /** Whether the camera shows everything, whatever the size of the window. */
  isFitted: true,
  /** Nothing outside these heights is shown. */
  lowest: low[1],
  highest: high[1],
  colourBy: "status",
  overlay: "none",
  /** A scene id. @type {number | undefined} */
  chosen: undefined,
  follows: false,
};

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @returns {number} Canvas pixels to a metre. */
export const scale = () => Math.min(map.width, map.height) / view.span;

/** @param {number} y @returns {boolean} */
export const isInSlice = (y) => y >= view.lowest && y <= view.highest;

/** @param {Moment} moment @param {number} row @returns {boolean} */
export const isShown = (moment, row) => moment.statuses[row] !== ABSENT && isInSlice(moment.positions[3 * row + 1]);

/** @param {Moment} moment @returns {number | undefined} The row of the chosen agent, if that is there. */
export function chosenRow(moment) {
  const row = rowOf.get(view.chosen ?? -1);
  return row === undefined || moment.statuses[row] === ABSENT ? undefined : row;
}

/** Puts the camera where fitting or following wants it. @param {Moment} moment */
export function aim(moment) {
  const row = chosenRow(moment);
  if (view.isFitted) {
    const metresInPixel = Math.max((high[0] - low[0]) / map.width, (high[2] - low[2]) / map.height);
    [view.x, view.z] = [(low[0] + high[0]) / 2, (low[2] + high[2]) / 2];
    view.span = metresInPixel * Math.min(map.width, map.height);
  } else if (view.follows && row !== undefined) {
    [view.x, view.z] = [moment.positions[3 * row], moment.positions[3 * row + 2]];
  }
}

export function fit() {
  [view.isFitted, view.follows] = [true, false];
}

/** @param {number} span */
export function setSpan(span) {
  [view.span, view.isFitted] = [clamp(span, NARROWEST, WIDEST), false];
}

/** Comes closer by `factor`, round a point so many canvas pixels from the middle. @param {number} factor */
export function zoom(factor, right = 0, down = 0) {
  const before = scale();
  setSpan(view.span / factor);
  view.x += right / before - right / scale();
  view.z += down / before - down / scale();
}

/** Moves the camera by canvas pixels. @param {number} right @param {number} down */
export function pan(right, down) {
  [view.x, view.z] = [view.x + right / scale(), view.z + down / scale()];
  [view.isFitted, view.follows] = [false, false];
}

/** @param {number} x @param {number} z @param {number} size Of what is there, in metres. */
export function lookAt(x, z, size) {
  setSpan(Math.min(view.span, Math.max(CLOSE, size)));
  [view.x, view.z, view.follows] = [x, z, false];
}

/** A view of everything also comes closer, if there is somebody to follow. @param {boolean} follows */
export function follow(follows) {
  view.follows = follows;
  if (follows && view.isFitted && rowOf.has(view.chosen ?? -1)) setSpan(Math.min(view.span, CLOSE));
}

/** Pauses at a tick. @param {number} tick */
export function seek(tick) {
  [view.tick, view.isPlaying] = [clamp(tick, firstTick, lastTick), false];
}

/** Pauses on the next recorded tick, or the one before. @param {1 | -1} way */
export function step(way) {
  const index = frameAt(view.tick);
  const isBetween = frames[index].tick < view.tick;
  seek(frames[clamp(way < 0 && isBetween ? index : index + way, 0, frames.length - 1)].tick);
}

export function togglePlay() {
  view.isPlaying = !view.isPlaying;
  if (view.isPlaying && view.tick >= lastTick) view.tick = firstTick;
}
