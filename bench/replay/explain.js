// Says in words and numbers what the chosen agent is doing, or why it cannot be seen.

import { ABSENT, firstTick, groupOf, header, rowOf, timeOf } from "replay/data.js";
import { isShown, view } from "replay/view.js";

/** @typedef {import("replay/data.js").Moment} Moment */
/** @typedef {import("replay/data.js").Detail} Detail */
/** @typedef {[name: string, value: string]} Row */

/** Metres within which others count as round an agent. */
const AROUND = 2;
/** The share of its top speed above which an agent is not slow. */
const FULL_SPEED = 0.9;

const BOUNDARIES = [["target", "m"], ["desired velocity", "m/s"], ["safe velocity", "m/s"], ["movement", "m"]];

/** By the names of `Withheld`. @type {Record<string, string>} */
const REASONS = {
  NoOrder: "it has no destination",
  Refused: "its destination was refused",
  RouteFailed: "it found no route",
  Pending: "its route is still being searched for",
  AtRouteEnd: "it is at the end of its route",
  Overridden: "its velocity is set from outside",
  Stopped: "it was told to stop",
  Disabled: "it is disabled",
  OnLink: "it is on a link",
  GivingWay: "it is giving way to another",
  Limited: "it was asked for more than it can do",
  Accelerating: "it is still speeding up or turning",
  Avoiding: "it is avoiding others or a wall",
  HostBody: "the game moves its body",
  Wall: "a wall cut its move short",
  OffMesh: "the ground under it is gone",
};

/** What a status tells without details. @type {Record<string, string | undefined>} */
const STATUS_REASONS = {
  idle: REASONS.NoOrder,
  pending: REASONS.Pending,
  blocked: "its way has been blocked for some time",
  on_link: REASONS.OnLink,
  stopped: REASONS.Stopped,
  arrived: "it has arrived",
  partial: "it has come as near to its destination as it can",
};

/** @param {string} name @returns {string} */
const words = (name) => name.replace(/\B[A-Z]/g, " $&").toLowerCase();

/** @param {number} value @returns {string} Never "-0.00". */
const fixed = (value) => (Math.round(value * 100) / 100 + 0).toFixed(2);

/** @param {ArrayLike<number>} parts @param {string} unit @returns {string} */
const labelled = (parts, unit) => `${Array.from(parts, (part, axis) => `${"xyz"[axis]} ${fixed(part)}`).join(", ")} ${unit}`;

/** @param {number} id @param {Moment} moment @returns {string} */
function absence(id, moment) {
  const row = rowOf.get(id);
  if (!Number.isInteger(id) || id < 0 || id >= header.agents) {
    return `There is no agent ${id}: ${header.agents > 0 ? `the numbers run from 0 to ${header.agents - 1}` : "the run has none"}.`;
  }
  if (row === undefined) {
    return `Agent ${id} was not recorded: the page holds ${header.ids.length} of ${header.agents}. Run with --watch ${id}.`;
  }
  const [start, left] = [header.appearedAt[row] ?? groupOf(row).start, header.leftAt[row]];
  if (moment.frame.tick < start) return `Agent ${id} has not appeared yet. It starts at ${timeOf(start)}.`;
  if (header.appearedAt[row] === null) return `Agent ${id} does not appear in this run.`;
  return left > firstTick ? `Agent ${id} left at ${timeOf(left)}.` : `Agent ${id} left before this part of the run.`;
}

/** @param {Moment} moment @param {number} row @returns {number} An estimate, if the page holds only some. */
function othersAround({ positions, statuses }, row) {
  const offset = (/** @type {number} */ other, /** @type {number} */ axis) => positions[3 * other + axis] - positions[3 * row + axis];
  let count = 0;
  for (let other = 0; other < header.ids.length; other++) {
    if (other !== row && statuses[other] !== ABSENT && offset(other, 0) ** 2 + offset(other, 1) ** 2 + offset(other, 2) ** 2 <= AROUND ** 2) count++;
  }
  return count;
}

/** @param {Moment} moment @param {number} row @param {Detail | undefined} detail @returns {string} */
function sentence(moment, row, detail) {
  const [speed, top, status] = [moment.speeds[row], header.bodies?.[row][1] ?? groupOf(row).speed, header.statuses[moment.statuses[row]].name];
  const pace = `Agent ${header.ids[row]} ${speed < 0.01 ? "stands" : `moves at ${fixed(speed)} of its ${fixed(top)} m/s`}`;
  if (status === "moving" && speed >= FULL_SPEED * top) return `${pace}: nothing holds it up.`;
  const [, , , boundaries = []] = detail ?? [];
  const withheld = boundaries.map(([, why]) => why).find((why) => why !== null);
  const wish = boundaries[1]?.[0];
  const isBraking = wish && Math.hypot(...wish) < FULL_SPEED * top;
  const told = withheld ? (REASONS[withheld] ?? words(withheld)) : isBraking && "it is braking for a turn, a queue or its destination";
  const reason = (status === "blocked" && told) || (STATUS_REASONS[status] ?? told);
  const others = othersAround(moment, row);
  const crowd = others > 0 ? ` ${others} ${others === 1 ? "other is" : "others are"} ${header.ids.length < header.agents ? "recorded " : ""}within ${AROUND} m.` : "";
  return `${pace}${reason ? `, because ${reason}` : ""}.${crowd}`;
}

/** @param {Moment} moment @returns {{summary: string, hint: string, rows: Row[]}} */
export function explain(moment) {
  const id = view.chosen;
  if (id === undefined) {
    const marked = header.watched.length < header.agents ? " Those with a white ring have their route, neighbours and hand-off recorded." : "";
    return { summary: "", hint: `Click an agent, or type its number.${marked}`, rows: [] };
  }
  const row = rowOf.get(id);
  if (row === undefined || moment.statuses[row] === ABSENT) return { summary: absence(id, moment), hint: "", rows: [] };
  const detail = moment.frame.details.find(([other]) => other === id);
  const summary = sentence(moment, row, detail) + (isShown(moment, row) ? "" : " It is outside the heights shown.");
  /** @type {Row[]} */
  const rows = [
    ["group", groupOf(row).name],
    ["status", header.statuses[moment.statuses[row]].name],
    ["speed", `${fixed(moment.speeds[row])} m/s`],
    ["position", labelled(moment.positions.subarray(3 * row, 3 * row + 3), "m")],
  ];
  if (!detail) {
    const hint = header.watched.includes(id) ? "Its details begin with its first step." : `Run with --watch ${id} to record its route, neighbours and hand-off.`;
    return { summary, hint, rows };
  }
  const [, corners, neighbours, boundaries] = detail;
  rows.push(["corners", String(corners.length)], ["neighbours", neighbours.join(", ") || "none"]);
  boundaries.forEach(([value, withheld], index) => {
    const [name, unit] = BOUNDARIES[index];
    rows.push([name, `${value ? labelled(value, unit) : "none"}\n${withheld ? words(withheld) : "passed on"}`]);
  });
  return { summary, hint: `At tick ${moment.frame.tick}. Route in white, neighbours in pink.`, rows };
}
