// The console's page. Text from tools is only ever set as text.

import { fill } from "./status.js";

/**
 * @typedef {{type?: string | string[], default?: unknown, examples?: unknown[], enum?: unknown[], minimum?: number,
 *   properties?: Record<string, Schema>, required?: string[]}} Schema
 * @typedef {{name: string, description: string, policy: string, parameters: Schema}} Tool
 * @typedef {{state: "closed" | "open" | "half_open", failures: number}} Breaker
 * @typedef {{tool: string, fault: string, times: number | null, breaker: Breaker | null}} Source
 * @typedef {{event: {at_ms: number, text: string, is_failure: boolean}} | {call: number}} Step
 * @typedef {{number: number, parent: number | null, tool: string, status: string | null, elapsed_ms: number,
 *   steps: Step[], answer: string | null}} Call
 */

const POLL_MS = 400;
const FAULTS = [
  "none", "503", "429 after 5s", "401", "403", "404", "network", "timeout", "bad_response", "rejected", "privacy",
  "latency 3s", "hang", "panic", "lost_reply",
];
const BREAKER_PHRASES = { closed: "ConsoleBreakerClosed", open: "ConsoleBreakerOpen", half_open: "ConsoleBreakerHalfOpen" };

/** @type {{language: string, phrases: Record<string, string>, tools: Tool[]}} */
const { language, phrases, tools } = await (await fetch("setup")).json();

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const chosenTool = /** @type {HTMLSelectElement} */ (byId("tool"));
const typedArguments = /** @type {HTMLTextAreaElement} */ (byId("arguments"));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string[]} names */
const options = (names) => names.map((name) => new Option(name));

/** Orders go out one at a time, so that a call meets the fault that was set before it. */
let lastOrder = Promise.resolve();

/** @param {string} route */
function send(route, body = {}) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  lastOrder = lastOrder.then(async () => {
    const response = await fetch(route, request).catch(() => undefined);
    byId("problem").textContent = response?.ok ? "" : `${phrases.PressFailed} ${(await response?.text()) ?? ""}`;
  });
}

/** A value to start typing from. @param {Schema} schema @returns {unknown} */
function sample(schema) {
  const { properties = {}, required = [], minimum = 0 } = schema;
  const object = () => Object.fromEntries(required.map((key) => [key, sample(properties[key] ?? {})]));
  /** @type {Record<string, unknown>} */
  const blanks = { string: "", integer: minimum, number: minimum, boolean: false, array: [], object: object() };
  return schema.examples?.[0] ?? schema.default ?? schema.enum?.[0] ?? blanks[[schema.type ?? ""].flat()[0]] ?? null;
}

/** What was typed for each tool. @type {Map<string, string>} */
const drafts = new Map();

function showTool() {
  const tool = tools[chosenTool.selectedIndex];
  if (!tool) return;
  byId("description").textContent = tool.description;
  byId("policy").textContent = tool.policy;
  byId("schema").textContent = JSON.stringify(tool.parameters, null, 2);
  typedArguments.value = drafts.get(tool.name) ?? JSON.stringify(sample(tool.parameters), null, 2);
}

/** Adds the row of a tool, and gives what updates it. @param {string} tool */
function addSource(tool) {
  const fault = make("select", { ariaLabel: `${phrases.ConsoleFault}: ${tool}` }, ...options(FAULTS));
  const times = make(
    "select",
    { ariaLabel: `${phrases.ConsoleTimes}: ${tool}` },
    new Option(phrases.ConsoleAlways, ""),
    ...["1", "2", "3"].map((count) => new Option(fill(phrases.ConsoleNextAttempts, { count }), count)),
  );
  const breaker = make("td", {});
  const row = make("tr", {}, make("th", { scope: "row" }, tool), make("td", {}, fault), make("td", {}, times), breaker);
  row.addEventListener("change", () => send("fault", { tool, fault: fault.value, times: Number(times.value) || null }));
  byId("sources").append(row);
  return (/** @type {Source} */ source) => {
    // Setting a value, even the same one, would disturb a list that is open.
    if (fault.value !== source.fault) fault.value = source.fault;
    if (source.fault !== "none" && times.value !== `${source.times ?? ""}`) times.value = `${source.times ?? ""}`;
    row.classList.toggle("injected", source.fault !== "none");
    const { state, failures } = source.breaker ?? {};
    breaker.className = state ?? "";
    breaker.textContent = state ? fill(phrases[BREAKER_PHRASES[state]], { count: `${failures}` }) : "";
  };
}

/** @param {Call} call @param {Call[]} calls @returns {HTMLLIElement} */
function branch(call, calls) {
  const steps = call.steps.flatMap((step) => {
    if ("call" in step) return calls.filter(({ number }) => number === step.call).map((child) => branch(child, calls));
    const { at_ms, text, is_failure } = step.event;
    return make("li", {}, make("time", {}, `${at_ms} ms `), make("span", { className: is_failure ? "failed" : "" }, text));
  });
  const status = make("span", { className: call.status ?? "" }, ` ${call.status ?? "…"} `);
  const time = make("time", {}, call.status ? `${call.elapsed_ms} ms` : "");
  const answer = call.answer === null ? "" : make("pre", {}, call.answer);
  return make("li", {}, make("b", {}, call.tool), status, time, make("ol", {}, ...steps), answer);
}

/** @type {Map<string, (source: Source) => void>} */
const sourceRows = new Map();
let drawnCalls = "";

async function refresh() {
  const order = lastOrder;
  await order;
  /** @type {{sources: Source[], calls: Call[]}} */
  const { sources, calls } = await (await fetch("state")).json();
  // An answer from before the last change would undo it on the page.
  if (order !== lastOrder) return;
  for (const source of sources) {
    const update = sourceRows.get(source.tool) ?? addSource(source.tool);
    sourceRows.set(source.tool, update);
    update(source);
  }
  if (drawnCalls === JSON.stringify(calls)) return;
  drawnCalls = JSON.stringify(calls);
  const roots = calls.filter((call) => !calls.some(({ number }) => number === call.parent));
  byId("calls").replaceChildren(...roots.reverse().map((call) => branch(call, calls)));
}

document.documentElement.lang = language;
for (const element of document.querySelectorAll("[data-say]")) {
  element.textContent = phrases[element.getAttribute("data-say") ?? ""];
}
chosenTool.append(...options(tools.map(({ name }) => name)));
chosenTool.addEventListener("change", showTool);
typedArguments.addEventListener("input", () => drafts.set(chosenTool.value, typedArguments.value));
byId("cancel").addEventListener("click", () => send("cancel"));
byId("reset").addEventListener("click", async () => {
  send("reset");
  await lastOrder;
  // The old conversation's stream has ended, which the component would take for a lost connection.
  document.querySelector("toolwright-status")?.setAttribute("src", "./");
});
byId("try").addEventListener("submit", (event) => {
  event.preventDefault();
  send("call", { tool: chosenTool.value, arguments: typedArguments.value });
});
showTool();

for (;;) {
  // The status component tells the person when the server is gone.
  await refresh().catch(console.warn);
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
