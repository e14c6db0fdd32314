// The tables beside the map. Everything goes in as text, so a scene's names are never markup.

import { ABSENT, colouring, css, element, frames, header, ramp, rowOf } from "replay/data.js";
import { HOTTEST, isShown } from "replay/draw.js";

/** @typedef {import("replay/data.js").Moment} Moment */
/** @typedef {import("replay/draw.js").View} View */
/** @typedef {[name: string, value: string, colour?: import("replay/data.js").Triple]} Row */

const BOUNDARIES = ["target", "desired velocity", "safe velocity", "movement"];

/** @param {string} id @param {Row[]} rows */
function fill(id, rows) {
  const table = element(id, HTMLTableElement);
  table.replaceChildren();
  for (const [name, value, colour] of rows) {
    const row = table.insertRow();
    const label = row.insertCell();
    if (colour) {
      const swatch = label.appendChild(document.createElement("span"));
      swatch.className = "swatch";
      swatch.style.background = css(colour);
    }
    label.append(name);
    row.insertCell().append(value);
  }
}

/** @param {string} id @param {string} text */
export function say(id, text) {
  element(id, HTMLElement).textContent = text;
}

export function introduce() {
  document.title = `${header.name} - Throng replay`;
  say("name", header.name);
  const shown = header.ids.length < header.agents ? `${header.ids.length} of ` : "";
  const ticks = frames[frames.length - 1].tick - frames[0].tick + 1;
  say("summary", `${shown}${header.agents} agents, ${frames.length} of ${ticks} ticks recorded. Drag to pan, scroll to zoom.`);
}

/** @param {View} view @param {Moment} moment @returns {Row[]} */
function legend(view, moment) {
  const { swatches, of } = colouring(view.colourBy);
  const counts = swatches.map(() => 0);
  for (let row = 0; row < header.ids.length; row++) if (isShown(view, moment, row)) counts[of(moment, row)]++;
  /** @type {Row[]} */
  const rows = swatches.map(({ name, colour }, index) => [name, String(counts[index]), colour]);
  if (view.heat) rows.push(["density", `${HOTTEST / 2} per m²`, ramp(0.5)], ["density", `${HOTTEST} or more`, ramp(1)]);
  return rows;
}

/** @param {View} view @param {Moment} moment @returns {[hint: string, rows: Row[]]} */
function chosenAgent(view, moment) {
  if (view.chosen === undefined) return ["Click an agent to see its route, neighbours and hand-off.", []];
  const row = rowOf.get(view.chosen);
  if (row === undefined || moment.statuses[row] === ABSENT) return ["It is not in this frame.", []];
  /** @type {Row[]} */
  const rows = [
    ["group", header.groups[header.groupOf[row]].name],
    ["status", header.statuses[moment.statuses[row]].name],
    ["speed", `${moment.speeds[row].toFixed(2)} m/s`],
  ];
  const detail = moment.frame.details.find(([id]) => id === view.chosen);
  if (!detail) return [`Run with --watch ${view.chosen} to record its route, neighbours and hand-off.`, rows];
  const [, corners, neighbours, boundaries] = detail;
  rows.push(["corners", String(corners.length)], ["neighbours", neighbours.join(", ") || "none"]);
  boundaries.forEach(([value, withheld], index) => {
    const reason = withheld?.replace(/\B[A-Z]/g, " $&").toLowerCase() ?? "passed on";
    rows.push([BOUNDARIES[index], `${value?.map((part) => part.toFixed(2)).join(", ") ?? "none"}\n${reason}`]);
  });
  return [`At tick ${moment.frame.tick}. Route in white, neighbours in pink.`, rows];
}

/** @param {View} view @param {Moment} moment */
export function describe(view, moment) {
  const [hint, rows] = chosenAgent(view, moment);
  say("hint", hint);
  say("slice", `Showing heights from ${view.lowest.toFixed(1)} to ${view.highest.toFixed(1)} m.`);
  fill("agent", rows);
  fill("legend", legend(view, moment));
  fill("phases", header.phases.map((name, index) => [name, `${(moment.frame.phases[index] / 1000).toFixed(3)} ms`]));
}
