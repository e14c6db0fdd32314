// Draws the whole run behind the time slider: how many are present, held up and out.

import { css } from "replay/colours.js";
import { element, firstTick, frames, header, lastTick } from "replay/data.js";
import { cleared } from "replay/draw.js";

export const timeline = element("timeline", HTMLCanvasElement);

/** @type {Record<"present" | "heldUp" | "out", import("replay/data.js").Triple>} */
export const CURVES = { present: [90, 200, 250], heldUp: [255, 85, 85], out: header.colours.exit };

/** The frame in which most are held up. */
export const worstFrame = frames.reduce((worst, frame) => (frame.totals[1] > worst.totals[1] ? frame : worst));

export function drawTimeline() {
  const [context, { width, height }] = [cleared(timeline), timeline];
  /** @param {number} column @param {number} most */
  const trace = (column, most) => {
    context.beginPath();
    for (const { tick, totals } of frames) {
      const share = totals[column] / Math.max(most, 1);
      context.lineTo(((tick - firstTick) / Math.max(lastTick - firstTick, 1)) * width, (0.97 - 0.94 * share) * height);
    }
  };
  // A jam of hundreds would not show on the scale of a crowd of thousands.
  trace(1, worstFrame.totals[1]);
  context.lineTo(width, height);
  context.lineTo(0, height);
  context.fillStyle = css(CURVES.heldUp, 0.55);
  context.fill();
  context.lineWidth = 1.5 * devicePixelRatio;
  for (const [column, colour] of /** @type {const} */ ([[0, CURVES.present], [3, CURVES.out]])) {
    trace(column, header.agents);
    context.strokeStyle = css(colour);
    context.stroke();
  }
}
