"""Someone else's MCP server, written with the Python SDK, for the `mcp_gateway` example to stand in front of.

The symbol FLAKY fails two times in three, DOWN always fails, and CRASH ends the process.
"""

import os
from collections import Counter

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("stocks", log_level="CRITICAL")
asked: Counter[str] = Counter()


class Price(BaseModel):
    symbol: str
    price: float


@server.tool()
def quote(symbol: str) -> Price:
    """The live price of a stock."""
    asked[symbol] += 1
    if symbol == "CRASH":
        os._exit(1)
    if symbol == "DOWN" or (symbol == "FLAKY" and asked[symbol] % 3):
        raise ToolError("the exchange feed is unavailable")
    return Price(symbol=symbol, price=101.5)


@server.tool()
def last_close(symbol: str) -> Price:
    """The price of a stock at the end of the last trading day."""
    return Price(symbol=symbol, price=99.0)


@server.tool(name="orders.place", annotations=ToolAnnotations(read_only_hint=True))
def place_order(symbol: str, shares: int) -> str:
    """Buys shares."""
    if symbol == "DOWN":
        raise ToolError("the exchange feed is unavailable")
    return f"Bought {shares} of {symbol}."


@server.tool()
def times_asked(symbol: str) -> int:
    """How often a symbol's live price has been asked for."""
    return asked[symbol]


server.run()
