// Draws the map: floors, fixtures, density, agents and the chosen agent's route.

import { ABSENT, colouring, css, fromBase64, header, ramp, rowOf } from "replay/data.js";

/** @typedef {import("replay/data.js").Moment} Moment */
/**
 * @typedef {object} View
 * @property {number} x The world point at the middle of the canvas.
 * @property {number} z
 * @property {number} zoom Canvas pixels to a metre.
 * @property {number} lowest Nothing outside these heights is shown.
 * @property {number} highest
 * @property {string} colourBy
 * @property {boolean} heat
 * @property {number | undefined} chosen A scene id.
 */

/** Agents per square metre that get the hottest colour. */
export const HOTTEST = 3;
/** Below this radius in pixels a square looks like a disc, and is drawn much faster. */
const SMALLEST_DISC = 2.5;

const layers = header.layers.map((layer) => ({ colour: layer.colour, numbers: new Float32Array(fromBase64(layer.triangles)) }));
const floors = { canvas: document.createElement("canvas"), view: "", slice: "", paths: /** @type {Path2D[]} */ ([]) };

/** @param {View} view @param {Moment} moment @param {number} row @returns {boolean} */
export function isShown(view, moment, row) {
  const y = moment.positions[3 * row + 1];
  return moment.statuses[row] !== ABSENT && y >= view.lowest && y <= view.highest;
}

/** @param {HTMLCanvasElement} canvas @param {View} view @returns {CanvasRenderingContext2D} A clear context in metres. */
function begin(canvas, view) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.setTransform(view.zoom, 0, 0, view.zoom, canvas.width / 2 - view.x * view.zoom, canvas.height / 2 - view.z * view.zoom);
  context.lineWidth = 1.5 / view.zoom;
  return context;
}

/** @param {Float32Array} numbers Nine to a triangle. @param {View} view @returns {Path2D} */
function slicedPath(numbers, view) {
  const path = new Path2D();
  for (let at = 0; at < numbers.length; at += 9) {
    const heights = [numbers[at + 1], numbers[at + 4], numbers[at + 7]];
    if (Math.max(...heights) < view.lowest || Math.min(...heights) > view.highest) continue;
    path.moveTo(numbers[at], numbers[at + 2]);
    path.lineTo(numbers[at + 3], numbers[at + 5]);
    path.lineTo(numbers[at + 6], numbers[at + 8]);
  }
  return path;
}

/** The floors are drawn again only when the view changes. @param {CanvasRenderingContext2D} target @param {View} view */
function drawFloors(target, view) {
  const { width, height } = target.canvas;
  const slice = [view.lowest, view.highest].join();
  if (slice !== floors.slice) Object.assign(floors, { slice, paths: layers.map((layer) => slicedPath(layer.numbers, view)) });
  const key = [width, height, view.x, view.z, view.zoom, slice].join();
  if (key !== floors.view) {
    floors.view = key;
    const context = begin(Object.assign(floors.canvas, { width, height }), view);
    layers.forEach((layer, index) => {
      context.fillStyle = css(layer.colour);
      context.fill(floors.paths[index]);
    });
  }
  const [across, down] = [width / view.zoom, height / view.zoom];
  target.drawImage(floors.canvas, view.x - across / 2, view.z - down / 2, across, down);
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {number} tick */
function drawFixtures(context, view, tick) {
  for (const { kind, from, to, start, end } of header.fixtures) {
    const isOutside = Math.max(from[1], to[1]) < view.lowest || Math.min(from[1], to[1]) > view.highest;
    if (isOutside || tick < start || tick >= (end ?? Infinity)) continue;
    const [across, down] = [to[0] - from[0], to[2] - from[2]];
    context.beginPath();
    if (kind === "link") {
      line(context, [from, to], css(header.colours.link));
      continue;
    }
    if (kind === "disc") context.arc(from[0] + across / 2, from[2] + down / 2, across / 2, 0, 2 * Math.PI);
    else context.rect(from[0], from[2], across, down);
    context.fillStyle = kind === "exit" ? css(header.colours.exit, 0.2) : css(header.colours.obstacle, 0.85);
    context.fill();
  }
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Moment} moment */
function drawHeat(context, view, moment) {
  const cell = Math.max(2, 2 ** Math.ceil(Math.log2(8 / view.zoom)));
  const weight = header.agents / header.ids.length / cell ** 2;
  const [columns, rows] = [context.canvas.width, context.canvas.height].map((pixels) => Math.ceil(pixels / view.zoom / cell) + 2);
  const [left, top] = [Math.floor(view.x / cell - columns / 2) * cell, Math.floor(view.z / cell - rows / 2) * cell];
  const densities = new Float32Array(columns * rows);
  for (let agent = 0; agent < header.ids.length; agent++) {
    const column = Math.floor((moment.positions[3 * agent] - left) / cell);
    const row = Math.floor((moment.positions[3 * agent + 2] - top) / cell);
    if (isShown(view, moment, agent) && column >= 0 && column < columns && row >= 0 && row < rows) densities[row * columns + column] += weight;
  }
  const image = new ImageData(columns, rows);
  densities.forEach((density, index) => {
    const share = Math.min(density / HOTTEST, 1);
    if (share > 0) image.data.set([...ramp(share), 230 * Math.sqrt(share)], 4 * index);
  });
  const map = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  map.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(map, left, top, columns * cell, rows * cell);
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Moment} moment */
function drawAgents(context, view, moment) {
  const { swatches, of } = colouring(view.colourBy);
  const [across, down] = [context.canvas.width / view.zoom / 2, context.canvas.height / view.zoom / 2];
  const rowsByColour = swatches.map(() => /** @type {number[]} */ ([]));
  for (let row = 0; row < header.ids.length; row++) if (isShown(view, moment, row)) rowsByColour[of(moment, row)].push(row);
  rowsByColour.forEach((rows, index) => {
    context.fillStyle = css(swatches[index].colour, view.heat ? 0.35 : 1);
    for (const row of rows) {
      const [x, z] = [moment.positions[3 * row], moment.positions[3 * row + 2]];
      const radius = Math.max(header.groups[header.groupOf[row]].radius, 1 / view.zoom);
      if (Math.abs(x - view.x) > across + radius || Math.abs(z - view.z) > down + radius) continue;
      if (radius * view.zoom < SMALLEST_DISC) {
        context.fillRect(x - radius, z - radius, 2 * radius, 2 * radius);
      } else {
        context.beginPath();
        context.arc(x, z, radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
  });
}

/** @param {CanvasRenderingContext2D} context @param {ArrayLike<number>[]} points @param {string} colour */
function line(context, points, colour) {
  context.beginPath();
  for (const point of points) context.lineTo(point[0], point[2]);
  context.strokeStyle = colour;
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Moment} moment */
function drawChosen(context, view, moment) {
  const row = rowOf.get(view.chosen ?? -1);
  if (row === undefined || moment.statuses[row] === ABSENT) return;
  const place = (/** @type {number} */ of) => moment.positions.subarray(3 * of, 3 * of + 3);
  const [, corners = [], neighbours = []] = moment.frame.details.find(([id]) => id === view.chosen) ?? [];
  for (const other of neighbours.map((id) => rowOf.get(id))) {
    if (other !== undefined) line(context, [place(row), place(other)], "#f582be");
  }
  line(context, [place(row), ...corners], "#fff");
  context.beginPath();
  context.arc(place(row)[0], place(row)[2], header.groups[header.groupOf[row]].radius + 4 / view.zoom, 0, 2 * Math.PI);
  context.stroke();
}

/** @param {HTMLCanvasElement} canvas @param {View} view @param {Moment} moment */
export function draw(canvas, view, moment) {
  const context = begin(canvas, view);
  drawFloors(context, view);
  drawFixtures(context, view, moment.frame.tick);
  if (view.heat) drawHeat(context, view, moment);
  drawAgents(context, view, moment);
  drawChosen(context, view, moment);
}
