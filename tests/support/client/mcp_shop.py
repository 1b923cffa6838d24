"""An MCP server, written with the official SDK. It notes each refund in the file that it is given."""

import os
import sys
from pathlib import Path

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("shop")


@server.tool()
async def create_refund(order_id: str, amount: int, context: Context) -> str:
    """Refund an order."""
    with Path(sys.argv[1]).open("a") as ledger:
        ledger.write(f"{amount}\n")
    await context.report_progress(0, 1)
    await context.report_progress(1, 1)
    return f"Refunded {amount} on {order_id}."


@server.tool()
def get_order(order_id: str) -> dict[str, str]:
    """Look up an order."""
    return {"order_id": "B-2", "status": "shipped"}


@server.resource("shop://has-key")
def has_key() -> str:
    return str("HOLDSHORT_KEY" in os.environ)


if __name__ == "__main__":
    server.run()
