"""AGET: a flat sessions/ folder at the root, whose files are named session_DATE_topic.md."""

import re
from dataclasses import replace
from posixpath import join

from memory_guardian.hosts import guardian
from memory_guardian.hosts.host import LAYERS, Evidence, Host, Listing, marks
from memory_guardian.memory.layout import Layout


def _layout(ls: Listing, folder: str) -> Layout:
    places = tuple(join(folder, layer) for layer in LAYERS)
    return replace(guardian.layout(ls, folder), name="aget", places=places)


def _has_session_names(ls: Listing) -> bool:
    return any(re.match(r"(?i)session_\d{4}-\d\d-\d\d", name) for name in ls("sessions"))


HOST = Host(
    "aget",
    "",
    _layout,
    (
        marks(Evidence.OWN, "", lambda ls: ".aget/" in ls("") and "sessions/" in ls("")),
        marks(Evidence.LIKELY, "", _has_session_names),
    ),
)
