// The text beside the map. Everything goes in as text, so a scene's names are never markup.

import { COLOURINGS, css } from "replay/colours.js";
import { ABSENT, element, firstTick, frames, header, lastTick, timeOf } from "replay/data.js";
import { explain } from "replay/explain.js";
import { overlayKey } from "replay/overlays.js";
import { CURVES, worstFrame } from "replay/timeline.js";
import { isShown, scale, view } from "replay/view.js";

/** @typedef {import("replay/data.js").Moment} Moment */
/** @typedef {[name: string, value: string | number, colour?: import("replay/data.js").Triple]} Row */

/** The scale bar is at most this long, in CSS pixels. */
const LONGEST_BAR = 120;

/** Text that stays the same is left alone, and so stays selected. @param {Element} holder @param {string} text */
function write(holder, text) {
  if (holder.textContent !== text) holder.textContent = text;
}

/** @param {string} id @param {string} text */
export const say = (id, text) => write(element(id, HTMLElement), text);

/** @param {string} id @param {Row[]} rows */
function fill(id, rows) {
  const table = element(id, HTMLTableElement);
  while (table.rows.length > rows.length) table.deleteRow(-1);
  while (table.rows.length < rows.length) table.insertRow().append(document.createElement("td"), document.createElement("td"));
  rows.forEach(([name, value, colour], index) => {
    const [label, cell] = table.rows[index].cells;
    write(label, name);
    write(cell, String(value));
    label.className = colour ? "swatch" : "";
    label.style.setProperty("--swatch", colour ? css(colour) : "");
  });
}

export function introduce() {
  document.title = `${header.name} - Throng replay`;
  say("name", header.name);
  const shown = header.ids.length < header.agents ? `${header.ids.length} of ` : "";
  say("summary", `${shown}${header.agents} agents, ${frames.length} of ${lastTick - firstTick + 1} ticks recorded.`);
  const [most, rule] = [worstFrame.totals[1], `An agent is held up while its pace on its way stays under ${Math.round(100 * header.heldUp)}% of its speed.`];
  say("worst", most > 0 ? `${rule} The red curve peaks at ${most}, after ${timeOf(worstFrame.tick)}.` : rule);
}

/** @param {Moment} moment @returns {Row[]} */
function legend(moment) {
  const { swatches, of } = COLOURINGS[view.colourBy];
  const counts = swatches.map(() => 0);
  for (let row = 0; row < header.ids.length; row++) if (isShown(moment, row)) counts[of(moment, row)]++;
  return swatches.map(({ name, colour }, index) => [name, counts[index], colour]);
}

/** @param {Moment} moment @returns {Row[]} */
function totals(moment) {
  const [present, heldUp, arrived, out, reroutes] = moment.frame.totals;
  return [
    ["present", present, CURVES.present],
    ["held up", heldUp, CURVES.heldUp],
    ["out", out, CURVES.out],
    ["have arrived", arrived],
    ["reroutes by traffic", reroutes],
  ];
}

/** @param {Moment} moment @returns {Row[]} */
function groups(moment) {
  const out = header.groups.map(() => 0);
  header.leftAt.forEach((tick, row) => (out[header.groupOf[row]] += Number(tick > 0 && tick <= moment.frame.tick && moment.statuses[row] === ABSENT)));
  const isWhole = header.ids.length === header.agents;
  return header.groups.map(({ name, colour, count, start }, index) => {
    const state = moment.frame.tick < start ? `, from ${timeOf(start)}` : isWhole && out[index] > 0 ? `, ${out[index]} out` : "";
    return [name, `${count}${state}`, colour];
  });
}

function measureScaleBar() {
  const metresInPixel = devicePixelRatio / scale();
  const decade = 10 ** Math.floor(Math.log10(LONGEST_BAR * metresInPixel));
  const metres = decade * ([5, 2].find((times) => times * decade <= LONGEST_BAR * metresInPixel) ?? 1);
  element("bar", HTMLElement).style.width = `${metres / metresInPixel}px`;
  say("bar", `${Number(metres.toPrecision(1))} m`);
}

/** @param {Moment} moment */
export function describe(moment) {
  const [{ summary, hint, rows }, { title, swatches }] = [explain(moment), overlayKey()];
  say("why", summary);
  say("hint", hint);
  fill("agent", rows);
  say("shading", title);
  fill("shades", swatches.map(({ name, colour }) => [name, "", colour]));
  say("slice", `Showing heights from ${view.lowest.toFixed(1)} to ${view.highest.toFixed(1)} m.`);
  fill("legend", legend(moment));
  fill("totals", totals(moment));
  fill("groups", groups(moment));
  fill("phases", header.phases.map((name, index) => [name, `${(moment.frame.phases[index] / 1000).toFixed(3)} ms`]));
  measureScaleBar();
}
