// Draws the map: floors, platforms, fixtures, agents and the chosen agent's route.

import { COLOURINGS, css } from "replay/colours.js";
import { fromBase64, groupOf, header, rowOf } from "replay/data.js";
import { drawOverlay } from "replay/overlays.js";
import { chosenRow, isShown, map, scale, view } from "replay/view.js";

/** @typedef {import("replay/data.js").Moment} Moment */

/** Below this radius in pixels a square looks like a disc, and is drawn much faster. */
const SMALLEST_DISC = 2.5;

const layers = header.layers.map((layer) => ({ colour: layer.colour, numbers: new Float32Array(fromBase64(layer.triangles)) }));
/** @type {import("replay/data.js").Triple} */
const SQUAD = [255, 255, 255];
const decks = header.decks.map((triangles) => new Float32Array(fromBase64(triangles)));
const floors = { canvas: document.createElement("canvas"), view: "", slice: "", paths: /** @type {Path2D[]} */ ([]) };

/** @param {number} count CSS pixels. @returns {number} Metres. */
const pixels = (count) => (count * devicePixelRatio) / scale();

/** @param {number[]} heights @returns {boolean} */
const meetsSlice = (heights) => Math.max(...heights) >= view.lowest && Math.min(...heights) <= view.highest;

/** @param {HTMLCanvasElement} canvas @returns {CanvasRenderingContext2D} A clear context in pixels. */
export function cleared(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  return context;
}

/** @param {HTMLCanvasElement} canvas @returns {CanvasRenderingContext2D} A clear context in metres. */
function begin(canvas) {
  const [context, zoom] = [cleared(canvas), scale()];
  context.setTransform(zoom, 0, 0, zoom, canvas.width / 2 - view.x * zoom, canvas.height / 2 - view.z * zoom);
  context.lineWidth = pixels(1.5);
  return context;
}

/** @param {Float32Array} numbers Nine to a triangle. @param {number[]} offset @returns {Path2D} */
function slicedPath(numbers, [x, y, z] = [0, 0, 0]) {
  const path = new Path2D();
  for (let at = 0; at < numbers.length; at += 9) {
    if (!meetsSlice([numbers[at + 1] + y, numbers[at + 4] + y, numbers[at + 7] + y])) continue;
    path.moveTo(numbers[at] + x, numbers[at + 2] + z);
    path.lineTo(numbers[at + 3] + x, numbers[at + 5] + z);
    path.lineTo(numbers[at + 6] + x, numbers[at + 8] + z);
  }
  return path;
}

/** The floors are drawn again only when the view changes. @param {CanvasRenderingContext2D} target */
function drawFloors(target) {
  const { width, height } = map;
  const slice = [view.lowest, view.highest].join();
  if (slice !== floors.slice) Object.assign(floors, { slice, paths: layers.map((layer) => slicedPath(layer.numbers)) });
  const key = [width, height, view.x, view.z, view.span, slice].join();
  if (key !== floors.view) {
    floors.view = key;
    const context = begin(Object.assign(floors.canvas, { width, height }));
    layers.forEach((layer, index) => {
      context.fillStyle = css(layer.colour);
      context.fill(floors.paths[index]);
    });
  }
  const [across, down] = [width / scale(), height / scale()];
  target.drawImage(floors.canvas, view.x - across / 2, view.z - down / 2, across, down);
}

/** @param {CanvasRenderingContext2D} context @param {Moment} moment */
function drawPlatforms(context, moment) {
  context.fillStyle = css(header.colours.deck);
  decks.forEach((numbers, index) => context.fill(slicedPath(numbers, moment.decks[index])));
  for (const ends of moment.frame.gangways) if (meetsSlice(ends.map((end) => end[1]))) line(context, ends, css(header.colours.link));
}

/** @param {CanvasRenderingContext2D} context @param {number} tick */
function drawFixtures(context, tick) {
  for (const { kind, from, to, start, end } of header.fixtures) {
    if (!meetsSlice([from[1], to[1]]) || tick < start || tick >= (end ?? Infinity)) continue;
    if (kind === "link") {
      line(context, [from, to], css(header.colours.link, 0.6));
      continue;
    }
    const [across, down] = [to[0] - from[0], to[2] - from[2]];
    context.beginPath();
    if (kind === "disc") context.arc(from[0] + across / 2, from[2] + down / 2, across / 2, 0, 2 * Math.PI);
    else context.rect(from[0], from[2], across, down);
    context.fillStyle = kind === "exit" ? css(header.colours.exit, 0.2) : css(header.colours.obstacle, 0.85);
    context.fill();
  }
}

/** @param {CanvasRenderingContext2D} context @param {Moment} moment */
function drawAgents(context, moment) {
  const [{ swatches, of }, zoom, least] = [COLOURINGS[view.colourBy], scale(), pixels(1)];
  const [across, down] = [map.width / zoom / 2, map.height / zoom / 2];
  const rowsByColour = swatches.map(() => /** @type {number[]} */ ([]));
  for (let row = 0; row < header.ids.length; row++) if (isShown(moment, row)) rowsByColour[of(moment, row)].push(row);
  rowsByColour.forEach((rows, index) => {
    context.fillStyle = css(swatches[index].colour, view.overlay === "none" ? 1 : 0.25);
    for (const row of rows) {
      const [x, z] = [moment.positions[3 * row], moment.positions[3 * row + 2]];
      const radius = Math.max(header.bodies?.[row][0] ?? groupOf(row).radius, least);
      if (Math.abs(x - view.x) > across + radius || Math.abs(z - view.z) > down + radius) continue;
      if (radius * zoom < SMALLEST_DISC) {
        context.fillRect(x - radius, z - radius, 2 * radius, 2 * radius);
      } else {
        context.beginPath();
        context.arc(x, z, radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
  });
}

/** An arrowhead at the middle of each of the crowd's groups, and its route. @param {CanvasRenderingContext2D} context @param {Moment} moment */
function drawSquads(context, moment) {
  const size = pixels(8);
  for (const [[x, y, z], [aheadX, , aheadZ], route] of moment.frame.squads) {
    if (!meetsSlice([y])) continue;
    const corner = (/** @type {number} */ ahead, /** @type {number} */ aside) => [x + (aheadX * ahead - aheadZ * aside) * size, y, z + (aheadZ * ahead + aheadX * aside) * size];
    line(context, route, css(SQUAD, 0.35));
    line(context, [corner(-1, -1), corner(1, 0), corner(-1, 1)], css(SQUAD));
  }
}

/** @param {CanvasRenderingContext2D} context @param {ArrayLike<number>[]} points @param {string} colour */
function line(context, points, colour) {
  context.beginPath();
  for (const point of points) context.lineTo(point[0], point[2]);
  context.strokeStyle = colour;
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context @param {Moment} moment @param {number} row @param {number} gap CSS pixels. */
function ring(context, moment, row, gap) {
  context.beginPath();
  context.arc(moment.positions[3 * row], moment.positions[3 * row + 2], groupOf(row).radius + pixels(gap), 0, 2 * Math.PI);
  context.strokeStyle = "#fff";
  context.stroke();
}

/** Nobody is marked where everybody has details. @param {CanvasRenderingContext2D} context @param {Moment} moment */
function markWatched(context, moment) {
  if (header.watched.length === header.agents) return;
  for (const row of header.watched.map((id) => rowOf.get(id))) if (row !== undefined && isShown(moment, row)) ring(context, moment, row, 3);
}

/** @param {CanvasRenderingContext2D} context @param {Moment} moment */
function drawChosen(context, moment) {
  const row = chosenRow(moment);
  if (row === undefined) return;
  const place = (/** @type {number} */ of) => moment.positions.subarray(3 * of, 3 * of + 3);
  const [, corners = [], neighbours = []] = moment.frame.details.find(([id]) => id === view.chosen) ?? [];
  for (const other of neighbours.map((id) => rowOf.get(id))) {
    if (other !== undefined) line(context, [place(row), place(other)], "#f582be");
  }
  line(context, [place(row), ...corners], "#fff");
  context.lineWidth = pixels(3);
  ring(context, moment, row, 7);
}

/** @param {Moment} moment */
export function draw(moment) {
  const context = begin(map);
  drawFloors(context);
  drawPlatforms(context, moment);
  drawFixtures(context, moment.frame.tick);
  drawOverlay(context, moment);
  drawAgents(context, moment);
  drawSquads(context, moment);
  markWatched(context, moment);
  drawChosen(context, moment);
}
