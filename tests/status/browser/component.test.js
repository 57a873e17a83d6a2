// The component in Chromium: each state, and each button.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { HOST, MARKUP, assertAccessible, assertMarkupIsInert, launch, serve } from "./harness.js";

const [host, browser] = await Promise.all([serve(HOST), launch()]);
const QUERY = { query: "tides" };

/** Opens the page of a new conversation. @param {import("node:test").TestContext} t */
async function open(t, { language = "en", dark = false } = {}) {
  const page = await browser.newPage({ colorScheme: dark ? "dark" : "light", viewport: { width: 640, height: 900 } });
  /** @type {Error[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  const url = new URL(`chats/${language}-${randomUUID()}/`, host);
  await page.goto(url.href);
  await page.waitForSelector("[connected]", { state: "attached" });
  /** @param {string} route */
  const post = (route, body = {}) =>
    fetch(url + route, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
  /** @param {string} state */
  const row = (state) => page.locator(`[data-state=${state}]`).last();
  return {
    page,
    url,
    post,
    row,
    /** Makes a call, and waits for its row to reach `state`. @param {string} tool @param {string} state */
    async see(tool, state, faults = {}, args = {}) {
      await post("call", { tool, arguments: args, faults });
      const own = page.locator(`[data-state=${state}]`, { hasText: tool }).last();
      await own.waitFor();
      return own;
    },
    choice: async () => (await post("choice")).json(),
    /** @param {string} name */
    button: (name) => page.getByRole("button", { name }),
  };
}

/** @param {import("playwright-core").Locator} row */
const text = async (row) => (await row.innerText()).replace(/\s+/g, " ");

/** The name of the hue of a row's icon. @param {import("playwright-core").Locator} row */
async function hue(row) {
  const colour = await row.locator("[part=icon]").evaluate((icon) => {
    const style = getComputedStyle(icon);
    return style.borderTopWidth === "0px" ? style.backgroundColor : style.borderTopColor;
  });
  const [red, green, blue] = (colour.match(/\d+/g) ?? []).map(Number);
  if (red < Math.max(green, blue)) return green > blue ? "green" : "blue";
  return green - blue > 60 ? "amber" : "red";
}

test("a running tool shows with its progress, and then as stopped", async (t) => {
  const { page, see, post, row } = await open(t);
  const running = await see("scan", "running", {}, { reports: 1, work_ms: 50_000 });
  await page.locator("progress[value='0.25']").waitFor();
  assert.equal(await text(running), `Running scan ${MARKUP}`);
  await assertMarkupIsInert(page);
  await post("cancel");
  assert.match(await text(row("cancelled")), /^Stopped scan The request was cancelled/);
});

test("a retry is amber and counts down, and then succeeds", async (t) => {
  const { see, row } = await open(t);
  const retrying = await see("search", "retrying", { search: ["503", "429 after 3s"] }, QUERY);
  await retrying.getByText("Retrying search (2 of 3)").waitFor();
  assert.equal(await hue(retrying), "amber");
  assert.match(await text(retrying), /\(2 of 3\) in [1-5] s The service is busy\.$/);
  await retrying.getByText("in 1 s").waitFor();
  assert.equal(await text(row("done")), "Finished search");
  assert.equal(await hue(row("done")), "green");
});

test("a wait for approval and a running fallback show", async (t) => {
  const { see } = await open(t);
  assert.equal(await text(await see("records", "awaiting_approval")), "Waiting for approval to run records");
  const row = await see("rate", "falling_back", { rate: ["503"], backup_rate: ["hang"] });
  assert.equal(await text(row), "Trying backup_rate instead The service is unavailable right now.");
  assert.equal(await hue(row), "amber");
});

test("partial, fallback and stale results get a banner with what is missing and why", async (t) => {
  const { see } = await open(t);
  await see("price", "done");
  for (const [row, expected] of /** @type {const} */ ([
    [await see("weather", "partial", { forecast: ["504", "504"] }), /Missing from this answer: forecast\. .* too long/],
    [await see("rate", "fallback", { rate: ["network"] }), /could not be reached\. This comes from a backup source/],
    [await see("price", "stale", { price: ["503"] }), /unavailable right now\. This was saved \d+ s ago/],
  ])) {
    assert.match(await text(row), expected);
    assert.equal(await hue(row), "amber");
  }
});

test("try again, by keyboard, repeats the call and keeps the input, the earlier results and the focus", async (t) => {
  const { page, see, choice } = await open(t);
  await see("plain", "done");
  const failed = await see("search", "failed", { search: ["bad_response"] }, QUERY);
  assert.equal(await hue(failed), "red");
  assert.match(await page.locator("[aria-live=assertive]").innerText(), /Could not finish search/);
  await page.getByLabel("Question").fill("half a thought");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.deepEqual(await choice(), { action: "try_again", tool: "search", result: "found tides" });
  await page.locator("[aria-live=polite]", { hasText: "Finished search" }).waitFor();
  assert.deepEqual(await page.locator("[part=title]").allInnerTexts(), ["Finished plain", "Finished search"]);
  assert.equal(await page.getByLabel("Question").inputValue(), "half a thought");
  assert.equal(await text(page.locator("li:focus")), "Finished search");
});

test("try again waits for as long as the service asked", async (t) => {
  const { see, button, choice } = await open(t);
  await see("dose", "failed", { dose: ["429 after 4s"] });
  assert.equal(await button("Try again").isDisabled(), true);
  assert.match(await text(button("Try again")), /^Try again in [1-4] s$/);
  await button("Try again").click();
  assert.equal((await choice()).result, "5");
});

test("go on tells the host and the page, and the banner stays", async (t) => {
  const { page, see, button, choice } = await open(t);
  const banner = await see("rate", "fallback", { rate: ["503"] });
  await page.evaluate("addEventListener('toolwright-action', (event) => { window.heard = event.detail.action })");
  await button("Go on with this").click();
  assert.deepEqual(await choice(), { action: "go_on", tool: "rate", result: null });
  await page.waitForFunction("window.heard === 'go_on'");
  await button("Go on with this").waitFor({ state: "detached" });
  assert.match(await text(banner), /backup source/);
});

test("rephrase hands the person their own words", async (t) => {
  const { page, see, button, choice } = await open(t);
  await page.getByLabel("Question").fill("tides in Atlantis");
  await see("search", "failed", { search: ["404"] }, QUERY);
  await button("Rephrase").click();
  assert.equal((await choice()).action, "rephrase");
  assert.equal(await page.locator("input:focus").inputValue(), "tides in Atlantis");
});

test("reconnect opens the host's link beside the page, and only a web link", async (t) => {
  const { page, see } = await open(t);
  const row = await see("mail", "failed", { mail: ["401"] });
  const [tab] = await Promise.all([page.context().waitForEvent("page"), row.getByRole("link").click()]);
  await tab.waitForURL(new URL("connect", host).href);
  assert.equal(await (await see("search", "failed", { search: ["401"] }, QUERY)).getByRole("link").count(), 0);
});

test("an unconfirmed write has no button, and clears when it goes through", async (t) => {
  const { see, row } = await open(t);
  const unconfirmed = await see("pay", "unconfirmed", { pay: ["latency 4s"] });
  assert.match(await text(unconfirmed), /Please check before you try again\.$/);
  assert.equal(await unconfirmed.getByRole("button").count(), 0);
  assert.equal(await text(row("done")), "pay went through after all");
});

test("markup in a tool's error and name stays text, and the stream has nothing for the operator", async (t) => {
  const { page, url, see, button, choice } = await open(t);
  assert.ok((await text(await see("hostile", "failed"))).startsWith(`Could not finish hostile ${MARKUP}`));
  assert.ok((await text(await see(MARKUP, "failed"))).startsWith(`Could not finish ${MARKUP}`));
  await button("Go on without it").last().click();
  assert.equal((await choice()).tool, MARKUP);
  await assertMarkupIsInert(page);
  const data = await page.evaluate(
    (events) => new Promise((resolve) => (new EventSource(events).onmessage = (event) => resolve(event.data))),
    `${url}status/events`,
  );
  assert.match(data, /hostile/);
  assert.doesNotMatch(data, /E_CODE|raw cause|for the model|secret-tenant|unavailable/);
});

test("a page shows its own conversation alone, also after a reload and a change of source", async (t) => {
  const [mine, theirs] = [await open(t), await open(t)];
  await theirs.see("price", "done");
  await mine.see("plain", "done");
  await mine.page.reload();
  assert.equal(await text(mine.page.getByRole("listitem")), "Finished plain");
  await mine.page.locator("toolwright-status").evaluate((it, src) => it.setAttribute("src", src), `${theirs.url}status`);
  assert.equal(await text(mine.page.getByRole("listitem")), "Finished price");
});

test("a lost press and a lost connection are said, and mend", async (t) => {
  const { page, see, post, button } = await open(t);
  await see("invented", "failed");
  await page.route("**/status/*", (route) => route.fulfill({ status: 502 }));
  await button("Rephrase").click();
  await page.getByRole("alert").getByText("That did not go through.").waitFor();
  const refused = page.waitForResponse("**/status/events");
  await post("end");
  await page.getByRole("status").getByText("The connection was lost").waitFor();
  await refused;
  await page.unrouteAll();
  await see("plain", "done");
  assert.equal(await page.getByText("The connection was lost").count(), 0);
});

for (const [language, dark, region, again] of /** @type {const} */ ([
  ["en", false, "Tool activity", "Try again"],
  ["en", true, "Tool activity", "Try again"],
  ["zh", false, "工具运行状态", "重试"],
])) {
  test(`the states are accessible in ${language}, ${dark ? "dark" : "light"}`, async (t) => {
    const { page, see, button } = await open(t, { language, dark });
    await see("plain", "done");
    await see("scan", "running", {}, { reports: 1, work_ms: 50_000 });
    assert.equal(await hue(await see("search", "retrying", { search: ["429 after 30s"] }, QUERY)), "amber");
    await see("weather", "partial", { forecast: ["504", "504"] });
    await see("pay", "unconfirmed", { pay: ["lost_reply"] });
    await see("dose", "failed", { dose: ["429 after 10m"] });
    const failed = await see("mail", "failed", { mail: ["401"] });
    assert.equal(await hue(failed), "red");
    assert.equal(await page.getByRole("region", { name: region }).getAttribute("lang"), language);
    assert.equal(await button(again).count(), 3);
    assert.equal(await button(language === "zh" ? "10 分钟后重试" : "Try again in 10 min").isDisabled(), true);
    const ink = await failed.evaluate((row) => getComputedStyle(row).color);
    assert.equal(Number(ink.match(/\d+/)?.[0]) > 128, dark);
    await assertAccessible(page);
    await page.screenshot({ path: `screenshots/states-${language}-${dark ? "dark" : "light"}.png` });
  });
}

test("the example shows its story, and its sign-in mends the failure", async () => {
  const page = await browser.newPage({ viewport: { width: 616, height: 600 }, deviceScaleFactor: 1.5 });
  await page.goto((await serve(`${process.env.PROGRAMS}/status`)).href);
  await page.getByRole("button", { name: "Ask" }).click();
  await page.getByRole("listitem").getByText("Retrying hotels (2 of 3)").waitFor();
  await page.locator("main").screenshot({ path: "screenshots/example.png" });
  const [tab] = await Promise.all([page.context().waitForEvent("page"), page.getByRole("link").click()]);
  await tab.getByText("You are signed in.").waitFor();
  await page.getByRole("button", { name: "Try again" }).last().click();
  await page.getByRole("listitem").getByText("Finished calendar").waitFor();
});
