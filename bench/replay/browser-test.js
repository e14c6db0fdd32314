// Drives replay pages in headless Chromium. tests/command/replay.rs makes the pages and calls this:
//   node browser-test.js FOLDER NAME
// floors.html has agent 0 standing at its centre, and one walker on a floor 5 m higher.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [folder, name] = process.argv.slice(2);
const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
/** @type {string[]} */
const faults = [];

/** @param {string} file @param {string} hash @param {import("playwright-core").BrowserContextOptions} options */
async function open(file, hash = "", options = { viewport: { width: 1200, height: 800 } }) {
  const page = await browser.newPage(options);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
  await page.goto(pathToFileURL(`${folder}/${file}`).href + hash);

  const settle = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const picture = () => settle().then(() => page.locator("#map").evaluate((map) => /** @type {HTMLCanvasElement} */ (map).toDataURL()));
  const text = (/** @type {string} */ selector) => settle().then(() => page.innerText(selector));
  /** @param {string} what @param {() => Promise<unknown>} action */
  const redraws = async (what, action) => {
    const before = await picture();
    await action();
    assert.notEqual(await picture(), before, `${what} left the map as it was`);
  };
  /** @returns {Promise<typeof import("./view.js").view>} */
  const view = () => settle().then(() => page.evaluate("import('replay/view.js').then((module) => module.view)"));
  /** @returns {Promise<{header: import("./data.js").Header, frames: import("./data.js").Frame[]}>} */
  const data = () => page.locator("#data").textContent().then((json) => JSON.parse(json ?? ""));
  /** The colour of the map at a point of the world. @param {number} x @param {number} z */
  const colourAt = async (x, z) => {
    const camera = await view();
    const read = (/** @type {HTMLCanvasElement} */ map, /** @type {number[]} */ shares) => {
      const [right, down] = shares.map((share) => share * Math.min(map.width, map.height));
      return [...(map.getContext("2d")?.getImageData(map.width / 2 + right, map.height / 2 + down, 1, 1).data ?? [])].slice(0, 3);
    };
    return page.locator("#map").evaluate(read, [(x - camera.x) / camera.span, (z - camera.z) / camera.span]);
  };
  return { page, picture, text, redraws, view, data, colourAt };
}

async function theBasics() {
  const { page, picture, text, redraws } = await open("floors.html");
  assert.equal(await text("#name"), name);
  await page.locator("#clock").filter({ hasText: /tick [1-9]/ }).waitFor();
  await page.locator("#scrub").fill("30");
  assert.equal(await text("#clock"), "1.0 s, tick 30");
  assert.equal(await text("#play"), "Play");
  assert.equal(await picture(), await picture(), "it moved while paused");
  assert.match(await text("#legend"), /idle\s+1\b.*moving\s+1\b/s);
  assert.match(await text("#phases"), /avoid\s+\d+\.\d+ ms/);

  await redraws("choosing an agent", () => page.click("#map"));
  assert.equal(await page.inputValue("#find"), "0");
  assert.match(await text("#agent"), /target\s+none\s+no order.*desired velocity\s+x 0.00, y 0.00, z 0.00 m\/s.*safe velocity.*movement/s);
  assert.equal(await text("#why"), "Agent 0 stands, because it has no destination.");
  await redraws("choosing by number", () => page.fill("#find", "1"));
  assert.match(await text("#agent"), /corners\s+[1-9]/);
  assert.match(await text("#why"), /3.50 of its 3.50 m\/s: nothing holds it up/);

  await redraws("scrubbing", () => page.locator("#scrub").fill("60"));
  await redraws("colouring by speed", () => page.selectOption("#colouring", "speed"));
  await redraws("colouring by direction", () => page.selectOption("#colouring", "direction"));
  assert.match(await text("#legend"), /\+x\s+1\b.*standing\s+1\b/s);
  await redraws("colouring by group", () => page.selectOption("#colouring", "group"));
  assert.ok((await text("#legend")).includes(name) && (await text("#groups")).includes(name));
  await redraws("the density", () => page.selectOption("#overlay", "density"));
  await redraws("the height slice", () => page.locator("#highest").fill("2"));
  assert.match(await text("#legend"), /group 2\s+0/);
  await page.mouse.move(400, 300);
  await redraws("zooming", () => page.mouse.wheel(0, -300));
  await page.mouse.down();
  await redraws("panning", () => page.mouse.move(480, 340, { steps: 4 }));
  await page.mouse.up();
  await page.click("#play");
  await page.locator("#clock").filter({ hasText: "tick 90" }).waitFor();
}

async function theKeyboardAlone() {
  const { page, view, data } = await open("door.html", "#tick=0");
  const ticks = (await data()).frames.map((frame) => frame.tick);
  await page.click("#forward");
  await page.keyboard.press("ArrowRight");
  await page.locator("#scrub").press("ArrowRight");
  assert.equal((await view()).tick, ticks[3]);
  await page.click("#back");
  assert.equal((await view()).tick, ticks[2]);
  for (const focus of ["#fit", "#find", "#colouring", "#scrub", "#lowest"]) {
    const before = await view();
    for (const key of ["+", "d", "s", "Space"]) await page.locator(focus).press(key);
    const after = await view();
    assert.ok(after.span < before.span && after.x > before.x && after.z > before.z && after.isPlaying, focus);
    await page.keyboard.press("Space");
    assert.deepEqual({ ...(await view()), tick: 0 }, { ...after, tick: 0, isPlaying: false }, focus);
    assert.ok(after.colourBy === "status" && after.chosen === undefined, focus);
  }
}

async function aJamAtADoor() {
  const { page, text, redraws, view, data } = await open("door.html", "#tick=0");
  const { header, frames } = await data();
  await redraws("the map of jams", () => page.selectOption("#overlay", "jams"));
  await page.click("#jams button");
  const { x, z, tick } = await view();
  assert.ok(x < 0.5 && Math.hypot(x, z) < 7 && tick > 30, `the jam is at ${x}, ${z} on tick ${tick}`);
  assert.match(await text("#totals"), /held up\s+[1-9]\d/);
  const isHeld = (/** @type {import("./data.js").Detail} */ [, , , boundaries]) => boundaries[2][1] === "Avoiding" && Math.hypot(...(boundaries[2][0] ?? [])) < 0.3;
  const frame = frames[Math.floor(frames.length / 4)];
  await page.locator("#scrub").fill(String(frame.tick));
  await page.fill("#find", String(frame.details.find(isHeld)?.[0]));
  assert.match(await text("#why"), /because it is (avoiding others|giving way).* others are within 2 m/);

  await page.locator("#agent tr").nth(3).locator("td").last().click({ clickCount: 3 });
  await page.keyboard.press("+");
  await text("#agent");
  assert.match(await page.evaluate(() => String(getSelection())), /^x -?\d+\.\d\d, y -?\d+\.\d\d, z -?\d+\.\d\d m/);
  const [bar, map] = await Promise.all(["#bar", "#map"].map((id) => page.locator(id).boundingBox()));
  const metres = ((bar?.width ?? 0) / (map?.height ?? 1)) * (await view()).span;
  assert.ok(Math.abs(metres / parseFloat(await text("#bar")) - 1) < 0.02, `the scale bar is ${metres} m long`);

  await page.locator("#scrub").fill(String(frames.at(-1)?.tick));
  assert.match(await text("#totals"), new RegExp(`present\\s+0\\b.*out\\s+${header.agents}\\b.*arrived\\s+${header.agents}\\b`, "s"));
  assert.match(await text("#why"), /Agent \d+ left at \d+\.\d s/);
}

async function aLargeCrowd() {
  const { page, picture, text, redraws, view, data, colourAt } = await open("city.html", "#tick=30&overlay=unknown&span=x");
  const { header } = await data();
  await page.fill("#find", String(header.ids.findIndex((id, row) => id !== row)));
  assert.match(await text("#why"), /was not recorded.*--watch/);
  await page.fill("#find", String(header.agents));
  assert.match(await text("#why"), /There is no agent/);
  await page.fill("#find", "");
  await redraws("the density of a thin crowd", () => page.selectOption("#overlay", "density"));
  assert.ok(parseFloat((await text("#shades")).trim().split("\n").at(-1) ?? "") < 3);
  await page.selectOption("#overlay", "none");

  const before = await view();
  await page.click("#next");
  assert.match(await text("#agent"), /neighbours/);
  const start = await view();
  assert.ok(start.span < before.span && start.follows);
  await page.locator("#scrub").fill("90");
  const end = await view();
  const [x, , z] = (await text("#agent")).match(/position\s+(.*) m/)?.[1].split(", ").map((part) => Number(part.slice(2))) ?? [];
  assert.ok(Math.hypot(end.x - x, end.z - z) < 0.02 && Math.hypot(end.x - start.x, end.z - start.z) > 0.5, "the view did not follow");
  await page.fill("#find", "");
  const ring = header.groups[0].radius + (3 * end.span) / ((await page.locator("#map").boundingBox())?.height ?? 1);
  assert.ok(Math.min(...(await colourAt(x + ring, z))) > 130, "an agent with details has no ring");

  await page.click("#next");
  await page.selectOption("#colouring", "speed");
  await page.waitForURL(/colour=speed&agent=\d+&follow/);
  const [shown, state] = [await picture(), await view()];
  const other = await open("city.html", new URL(page.url()).hash);
  await page.reload();
  assert.deepEqual([await view(), await other.view()], [state, state]);
  assert.ok((await picture()) === shown, "a reload changed the map");
}

async function aFerry() {
  const { page, data, colourAt } = await open("ferry.html", "#tick=0");
  const { deck } = (await data()).header.colours;
  const isDeck = async (/** @type {number} */ x) => String(await colourAt(x, 1)) === String(deck);
  assert.deepEqual([await isDeck(5), await isDeck(25)], [true, false]);
  await page.locator("#scrub").fill("180");
  assert.deepEqual([await isDeck(5), await isDeck(25)], [false, true]);
}

async function aPhone() {
  const { page, view } = await open("door.html", "#tick=0", { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true });
  const [map, scrub] = await Promise.all(["#map", "#scrub"].map((id) => page.locator(id).boundingBox()));
  assert.ok(map && map.width === 390 && map.height > 400 && scrub && scrub.width > 350, JSON.stringify([map, scrub]));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  const [before, touch] = [await view(), await page.context().newCDPSession(page)];
  const fingers = (/** @type {number} */ half) => [{ x: 195 - half, y: 200, id: 0 }, { x: 195 + half, y: 200, id: 1 }];
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(40) });
  for (const half of [60, 80]) await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(half) });
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  const after = await view();
  assert.ok(Math.abs(before.span / after.span - 2) < 0.05 && after.chosen === undefined, `pinched from ${before.span} to ${after.span} m`);
  await page.tap("#map", { position: { x: 150, y: 220 } });
  assert.notEqual((await view()).chosen, undefined);
}

try {
  for (const check of [theBasics, theKeyboardAlone, aJamAtADoor, aLargeCrowd, aFerry, aPhone]) {
    await check();
    await Promise.all(browser.contexts().map((context) => context.close()));
  }
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
