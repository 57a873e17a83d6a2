"""The Python SDK's client against our server, over stdio and HTTP, in both revisions."""

import json
import os
import signal
import socket
import subprocess
import unittest

from mcp import Client, MCPError, StdioServerParameters

FIXTURE = os.environ["FIXTURE"]
STDIO = StdioServerParameters(command=FIXTURE, args=["mcp"])
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


class PythonClient(unittest.IsolatedAsyncioTestCase):
    async def test_stdio(self) -> None:
        await self.in_both_revisions(STDIO)

    async def test_http(self) -> None:
        await self.in_both_revisions(os.environ["MCP_URL"])

    async def in_both_revisions(self, server: StdioServerParameters | str) -> None:
        for mode, revision in REVISIONS.items():
            async with Client(server, mode=mode, read_timeout_seconds=30) as client:
                self.assertEqual(client.protocol_version, revision)
                await self.definitions(client)
                await self.results(client)
                await self.failures(client)
                await self.progress(client)

    async def definitions(self, client: Client) -> None:
        self.assertIn("weather", client.instructions)
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        self.assertIs(tools["weather"].annotations.read_only_hint, True)
        self.assertIs(tools["book"].annotations.read_only_hint, False)
        self.assertIsNotNone(tools["weather"].output_schema)

    async def results(self, client: Client) -> None:
        # The client raises if one of these does not fit the output schema.
        for city, key in {"Lisbon": "forecast", "Porto": "forecast_error", "Faro": "notice", "Evora": "prefix"}.items():
            self.assertIn(key, (await client.call_tool("weather", {"city": city})).structured_content)
        self.assertEqual((await client.call_tool("test_image_content")).content[1].mime_type, "image/png")

    async def failures(self, client: Client) -> None:
        for arguments, kind in [({"city": "Atlantis"}, "not_found"), ({"days": 99}, "invalid_arguments")]:
            result = await client.call_tool("weather", arguments)
            self.assertEqual((result.is_error, result.structured_content), (True, None))
            self.assertEqual(json.loads(result.content[0].text)["error_type"], kind)
        with self.assertRaisesRegex(MCPError, "weather"):
            await client.call_tool("wether")

    async def progress(self, client: Client) -> None:
        seen = []

        async def note(progress: float, _total: float | None, _message: str | None) -> None:
            seen.append(progress)

        await client.call_tool("test_tool_with_progress", progress_callback=note)
        self.assertEqual(seen, [0, 50, 100])


def call(tool: str) -> bytes:
    params = {"name": tool, "_meta": META | {"progressToken": 1}}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode() + b"\n"


class StandardStreams(unittest.TestCase):
    def test_nothing_but_protocol_reaches_stdout(self) -> None:
        ended = subprocess.run([FIXTURE, "mcp"], input=call("noisy"), capture_output=True, timeout=30, check=True)
        self.assertEqual(json.loads(ended.stdout)["result"]["content"][0]["text"], "Quiet again.")
        self.assertEqual(ended.stderr, b"from the tool\nfrom a child\n")

    def test_a_signal_lets_a_write_end_while_input_is_still_open(self) -> None:
        # Node gives its children sockets, not pipes.
        near, far = socket.socketpair()
        server = subprocess.Popen([FIXTURE, "mcp"], stdin=far, stdout=far, stderr=subprocess.PIPE)
        self.addCleanup(server.kill)
        with near, far:
            near.settimeout(30)
            near.sendall(call("book"))
            self.assertIn(b"notifications/progress", near.recv(4096))
            server.send_signal(signal.SIGTERM)
            self.assertEqual((server.communicate(timeout=30)[1], server.returncode), (b"booked\n", 0))
