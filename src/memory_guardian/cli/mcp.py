"""`guardian mcp`."""

from importlib.util import find_spec

import typer

from memory_guardian.cli.options import Folder, place_of
from memory_guardian.errors import missing_extra


def mcp(context: typer.Context, folder: Folder = None) -> None:
    """Serve Guardian to an agent over MCP, on stdin and stdout."""
    if find_spec("mcp") is None:
        raise missing_extra("The MCP server", "mcp", "mcp>=2.4")
    from memory_guardian.mcp.server import serve
    from memory_guardian.mcp.tools import Tools

    serve(Tools(lambda: place_of(context, folder)))
