// The `call` command's status, in a pipe and on a pseudo-terminal.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { HOST } from "./harness.js";

const [YELLOW, RED, GREEN, ERASE_LINE] = ["\x1b[33m", "\x1b[31m", "\x1b[32m", "\x1b[2K"];
const SEARCH = `call search '{"query":"tides"}'`;

/** @param {string} line @param {Record<string, string[]>} faults */
function run(line, faults, { onTerminal = false } = {}) {
  const env = { PATH: process.env.PATH, TERM: "xterm", FAULTS: JSON.stringify(faults), HOST };
  const [program, ...args] = onTerminal
    ? ["script", "--quiet", "--return", "--command", `stty cols 160 rows 40; "$HOST" ${line}`, "/dev/null"]
    : ["sh", "-c", `"$HOST" ${line}`];
  return spawnSync(program, args, { env, encoding: "utf8" });
}

test("in a pipe, the status is plain lines apart from the result", () => {
  const { stdout, stderr, status } = run(SEARCH, { search: ["503", "network"] });
  assert.deepEqual([stdout, status], ["found tides\n", 0]);
  assert.deepEqual(stderr.trimEnd().split("\n"), [
    "search: unavailable",
    "Retrying search (1 of 3) · The service is unavailable right now.",
    "search: network",
    "Retrying search (2 of 3) · The service could not be reached.",
  ]);
});

test("in a pipe, a clean call says nothing, and a late write is waited for", () => {
  assert.equal(run(SEARCH, {}).stderr, "");
  const { stderr, status } = run("call pay --lang zh", { pay: ["latency 1500ms"] });
  assert.match(stderr, /pay 的结果尚未确认 · .*\npay 最终已完成\n$/);
  assert.equal(status, 1);
});

test("on a terminal, a retry is a live yellow line with a countdown", () => {
  const { stdout } = run(SEARCH, { search: ["429 after 1s"] }, { onTerminal: true });
  const frames = stdout.split(ERASE_LINE).filter((frame) => frame.includes("Retrying search (1 of 3)"));
  assert.ok(frames.length > 1 && frames.every((frame) => frame.includes(YELLOW)), stdout);
  assert.ok(stdout.includes("in 1 s") && stdout.includes(`${GREEN}✓ Finished search`) && !stdout.includes(RED), stdout);
});

test("on a terminal, a failure is red, and an error cannot clear the screen", () => {
  const { stdout, status } = run("call hostile", {}, { onTerminal: true });
  assert.ok(stdout.includes(`${RED}✗ Could not finish hostile`) && stdout.includes("raw cause"), stdout);
  assert.ok(!stdout.includes("\x1b[2J"));
  assert.equal(status, 1);
});
