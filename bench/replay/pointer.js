// The mouse and the fingers on the map: choosing, panning and zooming.

import { groupOf, header, momentAt } from "replay/data.js";
import { isShown, map, pan, scale, view, zoom } from "replay/view.js";

/** CSS pixels that a pointer may move, or miss an agent by, and still click it. */
const [MOUSE_SLACK, FINGER_SLACK] = [6, 14];

/** Where each pointer that is down was last. @type {Map<number, number[]>} */
const pointers = new Map();
let isClick = false;

/** @param {MouseEvent} event @returns {number[]} Canvas pixels from the middle. */
const place = (event) => [event.offsetX * devicePixelRatio - map.width / 2, event.offsetY * devicePixelRatio - map.height / 2];

/** @param {PointerEvent} event @returns {number} Canvas pixels. */
const slack = (event) => (event.pointerType === "touch" ? FINGER_SLACK : MOUSE_SLACK) * devicePixelRatio;

/** The nearest agent. Among dots too small to aim at, one with details comes first. @param {PointerEvent} event */
function choose(event) {
  const [[right, down], moment, reach] = [place(event), momentAt(view.tick), slack(event) / scale()];
  const [x, z] = [view.x + right / scale(), view.z + down / scale()];
  let best = Infinity;
  view.chosen = undefined;
  header.ids.forEach((id, row) => {
    const { radius } = groupOf(row);
    const gap = Math.hypot(moment.positions[3 * row] - x, moment.positions[3 * row + 2] - z) - radius;
    if (gap >= reach || !isShown(moment, row)) return;
    const rank = radius < reach / 2 && header.watched.includes(id) ? gap - 2 * reach : gap;
    if (rank < best) [best, view.chosen] = [rank, id];
  });
}

/** @param {PointerEvent} event */
function move(event) {
  const [from, to] = [pointers.get(event.pointerId), place(event)];
  if (!from) return;
  isClick &&= Math.hypot(to[0] - from[0], to[1] - from[1]) < slack(event);
  if (isClick) return;
  pointers.set(event.pointerId, to);
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  if (other) {
    const [before, after] = [from, to].map(([right, down]) => Math.max(Math.hypot(right - other[0], down - other[1]), 1));
    zoom(after / before, other[0], other[1]);
  } else {
    pan(from[0] - to[0], from[1] - to[1]);
  }
}

export function listenToPointers() {
  map.addEventListener("pointerdown", (event) => {
    isClick = pointers.size === 0;
    pointers.set(event.pointerId, place(event));
    map.setPointerCapture(event.pointerId);
  });
  map.addEventListener("pointermove", move);
  map.addEventListener("pointerup", (event) => pointers.delete(event.pointerId) && isClick && choose(event));
  map.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  /** @param {WheelEvent} event */
  const roll = (event) => {
    event.preventDefault();
    const [right, down] = place(event);
    zoom(Math.exp(-event.deltaY / 400), right, down);
  };
  map.addEventListener("wheel", roll, { passive: false });
}
