// Reads the run that src/view/replay.rs wrote into the page.

/** @typedef {[number, number, number]} Triple */
/** @typedef {{name: string, colour: Triple}} Swatch */
/** @typedef {{kind: "link" | "box" | "disc" | "exit", from: Triple, to: Triple, start: number, end: number | null}} Fixture */
/** @typedef {[value: Triple | null, withheld: string | null]} Boundary */
/** @typedef {[id: number, corners: Triple[], neighbours: number[], boundaries: Boundary[]]} Detail */
/** @typedef {{tick: number, samples: string, phases: number[], details: Detail[]}} Frame */
/**
 * @typedef {object} Header
 * @property {string} name
 * @property {number} dt Seconds in a tick.
 * @property {number} agents In the run; `ids` may hold fewer.
 * @property {number[]} ids The scene id of each row.
 * @property {number[]} groupOf The group of each row.
 * @property {(Swatch & {radius: number})[]} groups
 * @property {Swatch[]} statuses
 * @property {string[]} phases
 * @property {{colour: Triple, triangles: string}[]} layers From the lowest floor to the highest.
 * @property {Fixture[]} fixtures
 * @property {Record<"link" | "obstacle" | "exit", Triple>} colours
 * @property {[Triple, Triple]} view What to show at first.
 * @property {[Triple, Triple]} bounds What the samples are shares of.
 * @property {number} topSpeed
 */
/**
 * The agents at one time, by row. `positions` holds x, y and z for each.
 * @typedef {{frame: Frame, positions: Float32Array, statuses: Uint8Array, speeds: Float32Array}} Moment
 */

export const ABSENT = 255;
const SAMPLE_BYTES = 8;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @type {{header: Header, frames: Frame[]}} */
export const { header, frames } = JSON.parse(element("data", HTMLScriptElement).text);
export const rowOf = new Map(header.ids.map((id, row) => [id, row]));

/** @param {string} text @returns {ArrayBuffer} */
export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes.buffer;
}

const samples = frames.map((frame) => new DataView(fromBase64(frame.samples)));

/**
 * Positions move evenly between recorded frames; the rest is the earlier frame's.
 * @param {number} tick
 * @returns {Moment}
 */
export function momentAt(tick) {
  const later = frames.findIndex((frame) => frame.tick > tick);
  const next = later < 0 ? frames.length - 1 : later;
  const index = later < 0 ? next : Math.max(next - 1, 0);
  const share = next === index ? 0 : (tick - frames[index].tick) / (frames[next].tick - frames[index].tick);
  const rows = header.ids.length;
  const [positions, statuses, speeds] = [new Float32Array(3 * rows), new Uint8Array(rows), new Float32Array(rows)];
  const [low, high] = header.bounds;
  for (let row = 0; row < rows; row++) {
    const at = row * SAMPLE_BYTES;
    const after = samples[samples[next].getUint8(at + 6) === ABSENT ? index : next];
    for (let axis = 0; axis < 3; axis++) {
      const steps = samples[index].getUint16(at + 2 * axis, true) * (1 - share) + after.getUint16(at + 2 * axis, true) * share;
      positions[3 * row + axis] = low[axis] + ((high[axis] - low[axis]) * steps) / 65535;
    }
    statuses[row] = samples[index].getUint8(at + 6);
    speeds[row] = (samples[index].getUint8(at + 7) / 255) * header.topSpeed;
  }
  return { frame: frames[index], positions, statuses, speeds };
}

/** @param {Triple} colour @param {number} opacity @returns {string} */
export const css = (colour, opacity = 1) => `rgb(${colour.join(" ")} / ${opacity})`;

/** A colour from cold at 0 to hot at 1. @param {number} share @returns {Triple} */
export const ramp = (share) => [70 + 185 * Math.min(2 * share, 1), 110 + 460 * share * (1 - share) - 40 * share, 255 - 200 * share];

const SPEED_STEPS = 8;

/** @param {string} by "status", "speed" or "group". @returns {{swatches: Swatch[], of: (moment: Moment, row: number) => number}} */
export function colouring(by) {
  if (by === "group") return { swatches: header.groups, of: (_, row) => header.groupOf[row] };
  if (by === "status") return { swatches: header.statuses, of: (moment, row) => moment.statuses[row] };
  const step = header.topSpeed / SPEED_STEPS;
  return {
    swatches: Array.from({ length: SPEED_STEPS }, (_, index) => ({
      name: `${(index * step).toFixed(1)} to ${((index + 1) * step).toFixed(1)} m/s`,
      colour: ramp(index / (SPEED_STEPS - 1)),
    })),
    of: (moment, row) => Math.min(Math.floor(moment.speeds[row] / step), SPEED_STEPS - 1),
  };
}
