"""How a host's hooks differ from Claude Code's, whose JSON the agent hook speaks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Json = Mapping[str, Any]


def usual_reply(event: str, said: Json) -> Json:
    """Return an answer to this event as Claude Code takes it."""
    return {"hookSpecificOutput": {"hookEventName": event, **said}}


@dataclass(frozen=True)
class Dialect:
    #: Turns what the host sends into Claude Code's form. A patch is the `command` of the tool `apply_patch`.
    event: Callable[[Json], Json] = lambda sent: sent
    #: Turns an answer into the host's form, given the host's name for the event.
    reply: Callable[[str, Json], Json] = usual_reply
    #: True where nothing but a refusal reaches the agent before a call.
    can_only_refuse: bool = False
