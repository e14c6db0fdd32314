// Reads the run that src/view/replay wrote into the page.

/** @typedef {[number, number, number]} Triple */
/** @typedef {{name: string, colour: Triple}} Swatch */
/** @typedef {{kind: "link" | "box" | "disc" | "exit", from: Triple, to: Triple, start: number, end: number | null}} Fixture */
/** @typedef {[value: Triple | null, withheld: string | null]} Boundary */
/** @typedef {[id: number, corners: Triple[], neighbours: number[], boundaries: Boundary[]]} Detail */
/** @typedef {[present: number, heldUp: number, arrived: number, out: number, reroutes: number]} Totals Of the whole crowd. */
/** @typedef {[x: number, y: number, z: number, seconds: number, worstTick: number]} Jam The middle of a cell, and the time lost in it. */
/**
 * @typedef {object} Frame
 * @property {number} tick
 * @property {string} samples
 * @property {number[]} phases
 * @property {Detail[]} details
 * @property {Totals} totals
 * @property {Triple[]} decks How far each platform is from its start.
 * @property {[Triple, Triple, Triple[]][]} squads The middle of each of the crowd's groups, the way that it faces, and its route.
 * @property {[Triple, Triple][]} gangways The links to platforms that can be entered.
 */
/**
 * @typedef {object} Header
 * @property {string} name
 * @property {number} dt Seconds in a tick.
 * @property {number} agents In the run; `ids` may hold fewer.
 * @property {number[]} ids The scene id of each row.
 * @property {number[]} groupOf The group of each row.
 * @property {number[]} leftAt The tick from which each row is gone for good, or 0.
 * @property {number[]} watched The ids whose details are recorded.
 * @property {(Swatch & {radius: number, speed: number, start: number, count: number})[]} groups
 * @property {Swatch[]} statuses
 * @property {string[]} phases
 * @property {{colour: Triple, triangles: string}[]} layers From the lowest floor to the highest.
 * @property {(number | null)[]} appearedAt The tick on which each agent appeared, if it did.
 * @property {[number, number][]} [bodies] Each agent's radius and top speed, if they can differ from its group's.
 * @property {string[]} decks The triangles of each platform at its start.
 * @property {Fixture[]} fixtures
 * @property {{size: number, cells: Jam[]}} jams The worst cell first.
 * @property {number} heldUp The share of its top speed below which a walker is held up.
 * @property {Record<"link" | "obstacle" | "exit" | "deck", Triple>} colours
 * @property {[Triple, Triple]} view What to show at first.
 * @property {[Triple, Triple]} bounds What the samples are shares of.
 * @property {number} topSpeed
 */
/**
 * The agents at one time, by row. `positions` holds x, y and z for each, and `headings` turns from +x towards +z.
 * @typedef {{frame: Frame, positions: Float32Array, statuses: Uint8Array, speeds: Float32Array, headings: Float32Array, decks: number[][]}} Moment
 */

export const ABSENT = 255;
const SAMPLE_BYTES = 8;
/** The status takes the low bits of its byte, and the heading the rest. */
const STATUS_BITS = 4;
const HEADINGS = 8;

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
export const [firstTick, lastTick] = [frames[0].tick, frames[frames.length - 1].tick];

/** @param {number} row */
export const groupOf = (row) => header.groups[header.groupOf[row]];

/** @param {number} tick @returns {string} */
export const timeOf = (tick) => `${(tick * header.dt).toFixed(1)} s`;

/** @param {string} text @returns {ArrayBuffer} */
export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes.buffer;
}

const samples = frames.map((frame) => new DataView(fromBase64(frame.samples)));

/** @param {number} tick @returns {number} The index of the last frame that is not after it. */
export function frameAt(tick) {
  const later = frames.findIndex((frame) => frame.tick > tick);
  return later < 0 ? frames.length - 1 : Math.max(later - 1, 0);
}

/**
 * Positions move evenly between recorded frames; the rest is the earlier frame's.
 * @param {number} tick
 * @returns {Moment}
 */
export function momentAt(tick) {
  const index = frameAt(tick);
  const next = Math.min(index + 1, frames.length - 1);
  const share = next === index ? 0 : (tick - frames[index].tick) / (frames[next].tick - frames[index].tick);
  const rows = header.ids.length;
  const [positions, speeds, headings] = [3 * rows, rows, rows].map((length) => new Float32Array(length));
  const statuses = new Uint8Array(rows);
  const [low, high] = header.bounds;
  for (let row = 0; row < rows; row++) {
    const at = row * SAMPLE_BYTES;
    const after = samples[samples[next].getUint8(at + 6) === ABSENT ? index : next];
    for (let axis = 0; axis < 3; axis++) {
      const steps = samples[index].getUint16(at + 2 * axis, true) * (1 - share) + after.getUint16(at + 2 * axis, true) * share;
      positions[3 * row + axis] = low[axis] + ((high[axis] - low[axis]) * steps) / 65535;
    }
    const state = samples[index].getUint8(at + 6);
    statuses[row] = state === ABSENT ? ABSENT : state % 2 ** STATUS_BITS;
    headings[row] = (state >> STATUS_BITS) / HEADINGS;
    speeds[row] = (samples[index].getUint8(at + 7) / 255) * header.topSpeed;
  }
  const decks = frames[index].decks.map((from, deck) => from.map((part, axis) => part + (frames[next].decks[deck][axis] - part) * share));
  return { frame: frames[index], positions, statuses, speeds, headings, decks };
}
