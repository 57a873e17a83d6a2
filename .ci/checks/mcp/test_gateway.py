"""The gateway example, between the Python SDK's client and a server written with that SDK."""

import json
import os
import unittest

from mcp import Client, StdioServerParameters

GATEWAY = StdioServerParameters(command=os.environ["GATEWAY"], args=["mcp"], env={"PATH": os.environ["PATH"]})


async def quote(client: Client, symbol: str) -> dict:
    return (await client.call_tool("quote", {"symbol": symbol})).structured_content


async def times_asked(client: Client, symbol: str) -> int:
    return (await client.call_tool("times_asked", {"symbol": symbol})).structured_content["result"]


class Gateway(unittest.IsolatedAsyncioTestCase):
    async def test_a_flaky_tool_is_retried_and_a_dead_one_falls_back_behind_a_breaker(self) -> None:
        async with Client(GATEWAY, read_timeout_seconds=60) as client:
            self.assertEqual(await quote(client, "FLAKY"), {"symbol": "FLAKY", "price": 101.5})
            self.assertEqual(await times_asked(client, "FLAKY"), 3)
            for _ in range(5):
                answer = await quote(client, "DOWN")
                self.assertEqual((answer["status"], answer["source"]), ("degraded", "last_close"))
                self.assertEqual(answer["result"]["price"], 99)
            # The breaker opens on the tenth failure, and FLAKY had two.
            self.assertEqual(await times_asked(client, "DOWN"), 8)

    async def test_a_server_that_crashes_is_started_again(self) -> None:
        async with Client(GATEWAY, read_timeout_seconds=60) as client:
            self.assertEqual((await quote(client, "CRASH"))["source"], "last_close")
            self.assertEqual((await quote(client, "ACME"))["price"], 101.5)

    async def test_a_tool_that_claims_to_be_read_only_is_a_write_under_our_validation(self) -> None:
        async with Client(GATEWAY, read_timeout_seconds=60) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            self.assertIs(tools["place_order"].annotations.read_only_hint, False)
            for arguments, key in [({"shares": 2.5}, "problems"), ({"shares": 2}, "outcome_unknown")]:
                result = await client.call_tool("place_order", {"symbol": "DOWN"} | arguments)
                self.assertIn(key, json.loads(result.content[0].text))
