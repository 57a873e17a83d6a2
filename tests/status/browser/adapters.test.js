// The two adapters, read over HTTP by their protocols' own clients.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HttpAgent } from "@ag-ui/client";
import { EventSchemas } from "@ag-ui/core/schemas";
import { DefaultChatTransport, readUIMessageStream, validateUIMessages } from "ai";
import { HOST, MARKUP, serve } from "./harness.js";

const host = await serve(HOST);
const ENDINGS = ["a done", "b fallback", "c failed", "d failed"];
const FOR_OTHERS = /E_CODE|raw cause|for the model/;

/** @param {any} update */
const summary = (update) => `${update.id} ${update.state}`;

test("AG-UI's client builds the calls, one activity for each, and the results", async () => {
  const agent = new HttpAgent({ url: `${host}streams/ag-ui`, threadId: "t" });
  /** @type {unknown[]} */
  const events = [];
  await agent.runAgent({ runId: "r" }, { onEvent: ({ event }) => void events.push(event) });
  for (const event of events) EventSchemas.parse(event);
  assert.match(JSON.stringify(events), /Retrying search \(1 of 3\)/);
  assert.doesNotMatch(JSON.stringify(events), FOR_OTHERS);

  const calls = agent.messages.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
  assert.deepEqual(calls.map((call) => call.function.name), ["search", "rate", "hostile", MARKUP]);
  assert.deepEqual(JSON.parse(calls[0].function.arguments), { query: "tides" });
  const activities = agent.messages.filter((message) => message.role === "activity");
  assert.deepEqual(activities.map((activity) => summary(activity.content)), ENDINGS);
  assert.equal(activities[0].activityType, "tool-status");
  const results = agent.messages.filter((message) => message.role === "tool");
  assert.deepEqual(results.map((result) => result.toolCallId), ["a", "b", "c", "d"]);
  assert.deepEqual([results[0].content, results[2].content], ["found tides", MARKUP]);
});

test("the AI SDK's client builds the tool parts, and one status part for each", async () => {
  const transport = new DefaultChatTransport({ api: `${host}streams/ai-sdk` });
  const request = { chatId: "t", messages: [], messageId: undefined, abortSignal: undefined };
  const stream = await transport.sendMessages({ trigger: "submit-message", ...request });
  const versions = [];
  for await (const message of readUIMessageStream({ stream, terminateOnError: true })) versions.push(message);
  assert.match(JSON.stringify(versions), /Retrying search \(1 of 3\)/);
  assert.doesNotMatch(JSON.stringify(versions), FOR_OTHERS);

  const [message] = await validateUIMessages({ messages: versions.slice(-1) });
  const parts = /** @type {any[]} */ (message.parts);
  assert.deepEqual(parts.filter((part) => part.type === "data-tool-status").map((part) => summary(part.data)), ENDINGS);
  const [search, rate, hostile, invented] = parts.filter((part) => part.type.startsWith("tool-"));
  assert.deepEqual([search.type, search.input, search.output], ["tool-search", { query: "tides" }, "found tides"]);
  assert.deepEqual([rate.state, rate.output.status, rate.output.result], ["output-available", "degraded", 1.2]);
  assert.deepEqual([hostile.state, hostile.errorText, invented.state], ["output-error", MARKUP, "output-error"]);
});
