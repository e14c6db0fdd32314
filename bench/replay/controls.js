// The buttons, fields and keys, and how they show the view's state.

import { element, firstTick, header, lastTick, timeOf } from "replay/data.js";
import { worstJams } from "replay/overlays.js";
import { say } from "replay/panel.js";
import { fit, follow, high, lookAt, low, map, pan, seek, step, togglePlay, view, zoom } from "replay/view.js";

const ZOOM_STEP = 1.5;
/** The share of the map that a key pans by. */
const PAN_STEP = 0.15;
const JAMS_LISTED = 3;

const [scrub, lowest, highest, find] = ["scrub", "lowest", "highest", "find"].map((id) => element(id, HTMLInputElement));
const [colourBy, overlay] = ["colouring", "overlay"].map((id) => element(id, HTMLSelectElement));

/** @param {number} right @param {number} down @returns {() => void} */
const panner = (right, down) => () => pan(right * PAN_STEP * map.width, down * PAN_STEP * map.height);

function chooseNextWatched() {
  view.chosen = header.watched.find((id) => id > (view.chosen ?? -1)) ?? header.watched[0];
  follow(true);
}

/** By the id of the button. @type {Record<string, () => void>} */
const BUTTONS = {
  play: togglePlay,
  back: () => step(-1),
  forward: () => step(1),
  closer: () => zoom(ZOOM_STEP),
  farther: () => zoom(1 / ZOOM_STEP),
  fit,
  follow: () => follow(!view.follows),
  next: chooseNextWatched,
};

/** These work wherever the focus is: no field takes letters or signs. @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  " ": togglePlay,
  ",": BUTTONS.back,
  ".": BUTTONS.forward,
  "+": BUTTONS.closer,
  "=": BUTTONS.closer,
  "-": BUTTONS.farther,
  w: panner(0, -1),
  a: panner(-1, 0),
  s: panner(0, 1),
  d: panner(1, 0),
  z: fit,
  f: BUTTONS.follow,
  n: chooseNextWatched,
};

/** These give way to a field that needs them. @type {typeof KEYS} */
const ARROWS = { ArrowLeft: BUTTONS.back, ArrowRight: BUTTONS.forward };

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const needsArrows = event.target !== scrub && (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement);
  const action = KEYS[event.key.toLowerCase()] ?? (needsArrows ? undefined : ARROWS[event.key]);
  if (!action) return;
  // A button is pressed when Space comes up again, so that is held back too.
  event.preventDefault();
  if (event.type === "keydown") action();
}

function listJams() {
  for (const [x, y, z, seconds, tick] of worstJams(JAMS_LISTED)) {
    const button = element("jams", HTMLElement).appendChild(document.createElement("button"));
    button.textContent = `${Number(seconds.toPrecision(2))} s lost near x ${x.toFixed(0)}, z ${z.toFixed(0)}, worst at ${timeOf(tick)}`;
    button.addEventListener("click", () => {
      seek(tick);
      lookAt(x, z, 12 * header.jams.size);
      if (y < view.lowest || y > view.highest) [view.lowest, view.highest] = [low[1], high[1]];
    });
  }
}

export function listenToControls() {
  Object.assign(scrub, { min: firstTick, max: lastTick });
  for (const slider of [lowest, highest]) Object.assign(slider, { min: low[1], max: high[1] });
  for (const [id, action] of Object.entries(BUTTONS)) element(id, HTMLButtonElement).addEventListener("click", action);
  element("next", HTMLButtonElement).hidden = header.watched.length === header.agents;
  scrub.addEventListener("input", () => seek(scrub.valueAsNumber));
  lowest.addEventListener("input", () => (view.lowest = lowest.valueAsNumber));
  highest.addEventListener("input", () => (view.highest = highest.valueAsNumber));
  colourBy.addEventListener("input", () => (view.colourBy = colourBy.value));
  overlay.addEventListener("input", () => (view.overlay = overlay.value));
  find.addEventListener("input", () => {
    view.chosen = find.value === "" ? undefined : find.valueAsNumber;
    follow(view.chosen !== undefined);
  });
  document.addEventListener("keydown", press);
  document.addEventListener("keyup", press);
  listJams();
}

export function showControls() {
  [scrub.valueAsNumber, lowest.valueAsNumber, highest.valueAsNumber] = [view.tick, view.lowest, view.highest];
  if (colourBy.value !== view.colourBy) colourBy.value = view.colourBy;
  if (overlay.value !== view.overlay) overlay.value = view.overlay;
  if (!Object.is(find.valueAsNumber, view.chosen ?? NaN)) find.valueAsNumber = view.chosen ?? NaN;
  element("follow", HTMLButtonElement).setAttribute("aria-pressed", String(view.follows));
  say("play", view.isPlaying ? "Pause" : "Play");
  say("clock", `${timeOf(view.tick)}, tick ${Math.floor(view.tick)}`);
}
