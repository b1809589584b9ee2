"""What counts as lost, on memory that is on no disk."""

import re

from support import memory_of

from memory_guardian.analysis.loss import find_losses

KILN = [
    "The kiln controller holds at 1220 degrees for twenty minutes before cooling",
    "The glaze supplier delivers 25 kilograms of feldspar every second month",
    "The studio insurance policy covers 12 students during evening classes",
    "The electricity contract allows 32 amperes after ten in the evening",
]


def items(lines):
    return "".join(f"- {line}\n" for line in lines)


def lost(before, after):
    """The paths that lose text between two states. None in `after` removes a note."""
    later = {path: text for path, text in (before | after).items() if text is not None}
    return [loss.note.path for loss in find_losses(memory_of(before), memory_of(later), {})]


def test_a_copy_elsewhere_with_other_numbers_is_not_the_same_text():
    other_numbers = items(re.sub(r"\d+", "77", line) for line in KILN)
    assert lost({"a.md": items(KILN), "b.md": other_numbers}, {"a.md": ""}) == ["a.md"]
    assert lost({"a.md": items(KILN), "b.md": items(f"{line} too" for line in KILN)}, {"a.md": ""}) == []


def test_new_text_on_the_same_subjects_is_no_rewording():
    same_subjects = [
        "Ordered a spare kiln controller, as the cooling fan rattles at 1220 degrees",
        "Phoned the glaze supplier about lumps in the feldspar this month",
        "Two students asked whether the studio insurance covers parking",
        "Signed the electricity contract in the evening and filed it",
    ]
    assert lost({"a.md": items(KILN)}, {"a.md": "", "b.md": items(same_subjects)}) == ["a.md"]
