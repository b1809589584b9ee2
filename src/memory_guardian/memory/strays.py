"""Memory that a host keeps under the path of a project which is no longer there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from memory_guardian.memory.tree import File

#: In the permanent folder: the strays that were copied in, one on each line.
ADOPTED = ".adopted"


@dataclass(frozen=True)
class Stray:
    folder: str
    #: Whether it is certain to be this project's, and whether it is the very memory that is being checked.
    is_certain: bool = False
    is_this_one: bool = False
    #: True where the user named it, and so wants it copied even if it was before.
    is_named: bool = False
    files: Callable[[], Mapping[str, File]] = dict
