// Starts the programs and the browser that a test file needs, and stops them after it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const MARKUP = "<script>window.hacked=1</script><img src=x onerror=hacked=1>";
export const HOST = `${process.env.PROGRAMS}/examples/status-host`;

/** Starts a server, and gives the address in its first line. @param {string} program @param {string[]} args */
export async function serve(program, ...args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  after(() => child.kill("SIGKILL"));
  const [line] = await once(createInterface(child.stdout), "line");
  return new URL(line);
}

export async function launch() {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  after(() => browser.close());
  return browser;
}

/** @param {import("playwright-core").Page} page */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run()"));
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
}

/** @param {import("playwright-core").Page} page */
export async function assertMarkupIsInert(page) {
  assert.equal(await page.locator("main img, main script").count(), 0);
  assert.equal(await page.evaluate("window.hacked"), undefined);
}
