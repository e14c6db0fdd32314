// Drives a replay page in headless Chromium. tests/command/replay.rs makes the page and calls this:
//   node browser-test.js PAGE NAME
// The scene has agent 0 standing at its centre, and one walker on a floor 5 m higher.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [path, name] = process.argv.slice(2);
const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
  await page.goto(pathToFileURL(path).href);

  const settle = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const picture = () => settle().then(() => page.locator("#map").evaluate((map) => /** @type {HTMLCanvasElement} */ (map).toDataURL()));
  const text = (/** @type {string} */ selector) => settle().then(() => page.innerText(selector));
  /** @param {string} what @param {() => Promise<unknown>} action */
  const redraws = async (what, action) => {
    const before = await picture();
    await action();
    assert.notEqual(await picture(), before, `${what} left the map as it was`);
  };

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
  assert.match(await text("#agent"), /target\s+none\s+no order.*desired velocity.*safe velocity.*movement/s);
  await redraws("choosing by number", () => page.fill("#find", "1"));
  assert.match(await text("#agent"), /corners\s+[1-9]/);

  await redraws("scrubbing", () => page.locator("#scrub").fill("60"));
  await redraws("colouring by speed", () => page.selectOption("#colouring", "speed"));
  await redraws("colouring by group", () => page.selectOption("#colouring", "group"));
  assert.ok((await text("#legend")).includes(name));
  await redraws("the heat map", () => page.check("#heat"));
  await redraws("the height slice", () => page.locator("#highest").fill("2"));
  assert.match(await text("#legend"), /group 2\s+0/);
  await page.mouse.move(400, 300);
  await redraws("zooming", () => page.mouse.wheel(0, -300));
  await page.mouse.down();
  await redraws("panning", () => page.mouse.move(480, 340, { steps: 4 }));
  await page.mouse.up();
  await page.click("#play");
  await page.locator("#clock").filter({ hasText: "tick 90" }).waitFor();
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
