"""A plan says what it gives up, and its preview shows what it does."""

import pytest
from support import memory_of

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import require_declared, undeclared_losses
from memory_guardian.errors import LossyPlanError
from memory_guardian.render.plan import preview
from memory_guardian.text.splice import Edit

NOTE = "# Rules\n\n## Never\n\n- Push on Fridays\n\n## Always\n\n- Wait for the backup\n"


def shown(draft):
    pieces = (
        [line] if not isinstance(line, list) else line
        for line in preview(draft.plan("Plan"), [], verbose=True)
    )
    return ["".join(getattr(piece, "text", piece) for piece in line).strip() for line in pieces]


@pytest.mark.parametrize("after", ["", NOTE.replace("Fridays", "fridays"), NOTE.replace("# Rules\n", "")])
def test_a_plan_that_loses_one_undeclared_line_is_refused(after):
    draft = Draft(memory_of({"a.md": NOTE}))
    draft.write("a.md", after.encode())
    with pytest.raises(LossyPlanError, match=r"a\.md"):
        require_declared(draft.plan("Plan"))


def test_lines_that_move_or_are_declared_are_not_lost():
    draft = Draft(memory_of({"a.md": NOTE, "b.md": "- one\n- two\n"}))
    draft.move("a.md", "c.md")
    draft.replace_lines("b.md", {1: ["- uno"]})
    assert undeclared_losses(draft.plan("Plan")) == {}


def test_copies_are_counted():
    draft = Draft(memory_of({"a.md": "- same\n" * 3}))
    draft.write("a.md", b"- same\n")
    draft.give_up(["- same"])
    assert undeclared_losses(draft.plan("Plan")) == {"a.md": ["- same"]}


def test_the_preview_shows_two_bullets_swapped_between_headings():
    draft = Draft(memory_of({"a.md": NOTE}))
    draft.write("a.md", b"# Rules\n\n## Never\n\n- Wait for the backup\n\n## Always\n\n- Push on Fridays\n")
    assert {"+ - Wait for the backup", "- - Wait for the backup"} <= set(shown(draft))


def test_the_preview_shows_moves_as_moves():
    draft = Draft(memory_of({"a.md": NOTE, "old.md": "- kept\n"}))
    draft.move("old.md", "archive/old.md")
    draft.edit("a.md", [Edit(6, 9, [])])
    draft.append("b.md", ["## Always", "- Wait for the backup"])
    assert {"move old.md -> archive/old.md", "> 2 lines move to b.md: ## Always"} <= set(shown(draft))
