// What the colours of agents and overlays mean.

import { header } from "replay/data.js";

/** @typedef {import("replay/data.js").Triple} Triple */
/** @typedef {import("replay/data.js").Swatch} Swatch */
/** @typedef {{swatches: Swatch[], of: (moment: import("replay/data.js").Moment, row: number) => number}} Colouring */

/** @param {Triple} colour @param {number} opacity @returns {string} */
export const css = (colour, opacity = 1) => `rgb(${colour.join(" ")} / ${opacity})`;

/** A colour from cold at 0 to hot at 1. @param {number} share @returns {Triple} */
export const ramp = (share) => [70 + 185 * Math.min(2 * share, 1), 110 + 460 * share * (1 - share) - 40 * share, 255 - 200 * share];

const SPEED_STEPS = 8;
const speedStep = header.topSpeed / SPEED_STEPS;
/** Metres per second below which an agent has no direction. */
const STANDING = 0.05;

/** Opposite directions have opposite hues, so that lanes stand out. @type {Swatch[]} */
const DIRECTIONS = [
  { name: "→ +x", colour: [255, 150, 60] },
  { name: "↘", colour: [240, 220, 90] },
  { name: "↓ +z", colour: [130, 225, 100] },
  { name: "↙", colour: [80, 225, 200] },
  { name: "← −x", colour: [80, 170, 255] },
  { name: "↖", colour: [150, 135, 255] },
  { name: "↑ −z", colour: [230, 120, 240] },
  { name: "↗", colour: [255, 105, 130] },
  { name: "standing", colour: [160, 168, 180] },
];

/** @type {Record<string, Colouring>} */
export const COLOURINGS = {
  status: { swatches: header.statuses, of: (moment, row) => moment.statuses[row] },
  group: { swatches: header.groups, of: (_, row) => header.groupOf[row] },
  speed: {
    swatches: Array.from({ length: SPEED_STEPS }, (_, index) => ({
      name: `${(index * speedStep).toFixed(1)} to ${((index + 1) * speedStep).toFixed(1)} m/s`,
      colour: ramp(index / (SPEED_STEPS - 1)),
    })),
    of: (moment, row) => Math.min(Math.floor(moment.speeds[row] / speedStep), SPEED_STEPS - 1),
  },
  direction: {
    swatches: DIRECTIONS,
    of: (moment, row) => (moment.speeds[row] < STANDING ? DIRECTIONS.length - 1 : moment.headings[row] * (DIRECTIONS.length - 1)),
  },
};
