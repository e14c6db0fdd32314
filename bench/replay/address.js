// Keeps the view in the page's address, after the #, so that it survives a reload and can be passed on.

import { COLOURINGS } from "replay/colours.js";
import { firstTick } from "replay/data.js";
import { OVERLAYS } from "replay/overlays.js";
import { clamp, high, low, seek, setSpan, view } from "replay/view.js";

/** Browsers refuse a page that rewrites its address more often than this, in milliseconds. */
const PAUSE = 350;
let [isResting, isBehind] = [false, false];

/** What is missing or malformed gets its usual value. */
export function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const number = (/** @type {string} */ name) => {
    const value = Number(parts.get(name) || NaN);
    return Number.isFinite(value) ? value : undefined;
  };
  const oneOf = (/** @type {string} */ name, /** @type {string[]} */ known) => known.find((word) => word === parts.get(name)) ?? known[0];
  const [tick, x, z, span] = ["tick", "x", "z", "span"].map(number);
  seek(tick ?? firstTick);
  view.isPlaying = tick === undefined;
  view.isFitted = true;
  if (x !== undefined && z !== undefined && span !== undefined) {
    [view.x, view.z] = [x, z];
    setSpan(span);
  }
  [view.lowest, view.highest] = [number("lowest") ?? low[1], number("highest") ?? high[1]].map((y) => clamp(y, low[1], high[1]));
  view.colourBy = oneOf("colour", Object.keys(COLOURINGS));
  view.overlay = oneOf("overlay", OVERLAYS);
  view.chosen = number("agent");
  view.follows = parts.has("follow");
}

export function writeAddress() {
  isBehind = isResting;
  if (isResting) return;
  const parts = new URLSearchParams();
  const put = (/** @type {string} */ name, /** @type {number} */ value) => parts.set(name, String(Number(value.toFixed(3))));
  put("tick", view.tick);
  if (!view.isFitted) for (const name of /** @type {const} */ (["x", "z", "span"])) put(name, view[name]);
  if (view.lowest > low[1]) put("lowest", view.lowest);
  if (view.highest < high[1]) put("highest", view.highest);
  if (view.colourBy !== "status") parts.set("colour", view.colourBy);
  if (view.overlay !== "none") parts.set("overlay", view.overlay);
  if (view.chosen !== undefined) put("agent", view.chosen);
  if (view.follows) parts.set("follow", "1");
  isResting = true;
  setTimeout(() => {
    isResting = false;
    if (isBehind) writeAddress();
  }, PAUSE);
  try {
    history.replaceState(null, "", `#${parts}`);
  } catch {
    // A sandboxed frame has no address of its own, and the page plays without one.
  }
}
