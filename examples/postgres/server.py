"""Stands for your own MCP server. It knows nothing of thinkingbox, and needs mcp 2."""

import json
import os
import sys
from typing import Any, LiteralString

import psycopg
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from psycopg.rows import dict_row

server = MCPServer("credits", log_level="WARNING")


def run(statement: LiteralString, **values: Any) -> str:
    try:
        with psycopg.connect(os.environ["CREDITS_DB"], row_factory=dict_row) as database:
            return json.dumps(database.execute(statement, values).fetchall(), default=str)
    except (psycopg.DataError, psycopg.IntegrityError) as error:
        raise ToolError(str(error)) from None


@server.tool()
def list_outages(account: str) -> str:
    """The outages of an account, by its number."""
    return run("SELECT * FROM outage WHERE account = %(account)s", account=account)


@server.tool()
def add_credit(account: str, amount: float, reason: str) -> str:
    """Credit an account, and raise its balance."""
    statement = """
        WITH raised AS (UPDATE account SET balance = balance + %(amount)s WHERE number = %(account)s)
        INSERT INTO credit (account, amount, reason) VALUES (%(account)s, %(amount)s, %(reason)s) RETURNING id, amount"""
    return run(statement, account=account, amount=amount, reason=reason)


@server.tool()
def send_receipt(credit_id: str) -> str:
    """Mail the customer a receipt for a credit."""
    return run("INSERT INTO receipt (credit_id) VALUES (%(credit_id)s) RETURNING id", credit_id=credit_id)


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1]))
