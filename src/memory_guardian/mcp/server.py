"""Serve the tools over stdio, with the official SDK."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial, wraps
from inspect import signature
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from memory_guardian import __version__
from memory_guardian.errors import GuardianError
from memory_guardian.mcp.tools import Tools
from memory_guardian.render.terminal import as_text, discard

_hints = partial(ToolAnnotations, open_world_hint=False)
_READS = _hints(read_only_hint=True, destructive_hint=False, idempotent_hint=True)
_ADDS_OR_MOVES = _hints(read_only_hint=False, destructive_hint=False, idempotent_hint=True)
_REMOVES = _hints(read_only_hint=False, destructive_hint=True, idempotent_hint=False)
_TOOLS = {
    **dict.fromkeys(("check", "search", "review"), _READS),
    **dict.fromkeys(("remember", "promote", "audit", "fix", "recover"), _ADDS_OR_MOVES),
    **dict.fromkeys(("forget", "undo"), _REMOVES),
}
_INTERRUPTED = 130
_INSTRUCTIONS = (
    "Guards your Markdown memory. Use `remember` in place of writing a note, and `search` before you ask."
)


class _StrictServer(MCPServer):
    """An MCP server that rejects unknown arguments.

    The SDK would silently drop them, and the tool would then act on something that was not asked for.
    """

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        known = list(signature(getattr(Tools, name)).parameters)[1:] if name in _TOOLS else list(arguments)
        if unknown := [argument for argument in arguments if argument not in known]:
            takes = ", ".join(known) or "none"
            raise ToolError(
                as_text([f"{name} has no argument {unknown[0][:40]}. It takes: {takes}."]).strip()
            )
        return await super().call_tool(name, arguments, context)


def serve(tools: Tools) -> None:
    """Serve the tools until the client closes stdin."""
    server = _StrictServer("guardian", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    one_at_a_time = threading.Lock()
    for name, hints in _TOOLS.items():
        server.add_tool(
            _as_tool(getattr(tools, name), one_at_a_time), annotations=hints, structured_output=False
        )
    gc.freeze()  # so that the collection after each call has only that call's objects to look at
    signal.signal(signal.SIGINT, lambda *_: _end_after_the_call(one_at_a_time))
    try:
        server.run()
    except* BrokenPipeError:  # the client has gone
        discard(sys.stdout)


def _end_after_the_call(lock: threading.Lock) -> None:
    """Exit the process as soon as the current tool call has finished.

    An ordinary exit would wait for the thread that reads stdin, which never ends by itself.
    """
    with lock:
        os._exit(_INTERRUPTED)


def _as_tool(call: Callable[..., str], lock: threading.Lock) -> Callable[..., str]:
    """Wrap a method as an MCP tool, which reports expected failures as tool errors.

    Calls run one at a time, so that each plan starts from what the previous call wrote.
    """

    @wraps(call)
    def tool(**arguments: Any) -> str:
        with lock:
            try:
                return call(**arguments)
            except GuardianError as error:
                raise ToolError(as_text([*error.cause.splitlines(), error.hint]).strip()) from None
            except OSError as error:
                raise ToolError(as_text([str(error)]).strip()) from None
            finally:
                gc.collect()  # which also ends the call's git processes

    return tool
