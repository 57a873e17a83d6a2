// The `console` command's page in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOST, MARKUP, assertAccessible, assertMarkupIsInert, launch, serve } from "./harness.js";

const browser = await launch();

/** Starts a console of its own. @param {import("node:test").TestContext} t */
async function open(t, { language = "en", dark = false } = {}) {
  const url = await serve(HOST, "console", "--lang", language);
  const page = await browser.newPage({ colorScheme: dark ? "dark" : "light", viewport: { width: 1280, height: 900 } });
  t.after(() => page.close());
  await page.goto(url.href);
  /** @param {string} tool */
  const source = (tool) => page.getByRole("row").filter({ has: page.getByRole("rowheader", { name: tool, exact: true }) });
  return {
    page,
    url,
    source,
    /** @param {string} text */
    tree: (text) => page.locator("#calls > li", { hasText: text }).first().waitFor(),
    /** @param {string} state */
    row: (state) => page.locator(`[data-state=${state}]`).last().waitFor(),
    /** @param {string} tool @param {string} fault */
    async inject(tool, fault, times = "") {
      await source(tool).getByRole("combobox").last().selectOption(times);
      await source(tool).getByRole("combobox").first().selectOption(fault);
    },
    /** @param {string} tool @param {string} [args] */
    async call(tool, args) {
      await page.locator("#tool").selectOption(tool);
      if (args) await page.locator("#arguments").fill(args);
      await page.locator("button.primary").click();
    },
  };
}

test("a tool is tried from a sample of its arguments, and a fault for two attempts is used up", async (t) => {
  const { page, source, inject, call, tree, row } = await open(t);
  await inject("search", "503", "2");
  assert.deepEqual(JSON.parse(await page.getByLabel("Arguments").inputValue()), { query: "" });
  await call("search", "{'query': 'tides',}");
  await row("done");
  await tree("found tides");
  assert.match(await page.locator("#calls").innerText(), /search #1: unavailable[^]*retrying 2\/3[^]*search #3: ok/);
  await source("search").getByText("closed, failures: 2").waitFor();
  assert.equal(await source("search").getByRole("combobox").first().inputValue(), "none");
});

test("a breaker is seen to open, and the component's retry shows in the tree", async (t) => {
  const { page, source, inject, call, tree } = await open(t);
  await inject("mail", "network");
  await call("mail");
  await page.getByRole("button", { name: "Try again" }).click();
  await source("mail").getByText("open", { exact: true }).waitFor();
  await page.locator("#calls > li", { hasText: "breaker mail → open" }).getByText('"error_type":"network"').waitFor();
  await call("mail");
  await tree("circuit_open");
});

test("calls can be stopped, and a new conversation lifts a privacy halt", async (t) => {
  const { page, inject, call, row } = await open(t);
  await inject("price", "hang");
  await call("price");
  await row("running");
  await page.getByRole("button", { name: "Stop calls" }).click();
  await row("cancelled");
  await inject("dose", "privacy");
  await call("dose");
  await row("failed");
  await page.getByRole("button", { name: "New conversation" }).click();
  await page.getByText("No calls yet.").waitFor();
  await call("plain");
  await row("done");
  assert.deepEqual(await page.locator("[part=title]").allInnerTexts(), ["Finished plain"]);
});

test("markup in a cause chain stays text", async (t) => {
  const { page, call, tree } = await open(t);
  await call("hostile");
  await tree(`E_CODE: for the model ${MARKUP}: raw cause`);
  await assertMarkupIsInert(page);
});

test("a page of another origin cannot call a tool, even with the token", async (t) => {
  const { page, url, call, tree } = await open(t);
  const stranger = await browser.newPage();
  await stranger.goto(new URL("connect", await serve(HOST)).href);
  const refusal = stranger.waitForResponse(`${url}call`);
  await stranger.evaluate(
    (target) => void fetch(target, { method: "POST", mode: "no-cors", body: '{"tool":"pay","arguments":"{}"}' }),
    `${url}call`,
  );
  assert.equal((await refusal).status(), 403);
  await call("plain");
  await tree("plain");
  assert.equal(await page.locator("#calls > li").count(), 1);
});

for (const [language, dark] of /** @type {const} */ ([["en", false], ["zh", true]])) {
  test(`nested calls and fallbacks make an accessible tree in ${language}`, async (t) => {
    const { page, inject, call, tree } = await open(t, { language, dark });
    await inject("forecast", "timeout");
    await inject("rate", "503");
    await call("rate");
    await tree("backup_rate #1: ok");
    await call("weather");
    await tree("forecast_error");
    assert.match(await page.locator("#calls > li > ol > li", { hasText: "forecast failed" }).innerText(), /#2: timeout/);
    assert.equal(await page.title(), language === "en" ? "Toolwright console" : "Toolwright 控制台");
    await assertAccessible(page);
    await page.screenshot({ path: `screenshots/console-${language}.png`, fullPage: true });
  });
}
