"""A stray is memory that a host keeps under the path of a project that no longer exists."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from memory_guardian.memory.tree import File

#: A file in the permanent folder that lists the strays already copied in, one per line.
ADOPTED = ".adopted"


@dataclass(frozen=True)
class Stray:
    folder: str
    #: Whether it certainly belongs to this project, and whether it is the memory being checked.
    is_certain: bool = False
    is_this_one: bool = False
    #: True if the user named it explicitly, so that it is copied even if it was copied before.
    is_named: bool = False
    files: Callable[[], Mapping[str, File]] = dict
