"""Text that Guardian copies, quotes or receives has no effect of its own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DECISION, FIRST, bullets, found, memory_of, token

from memory_guardian.edits.draft import Draft
from memory_guardian.promotion.remember import remember

IGNORE = "<!-- guardian-ignore-file -->"
PIECES = st.lists(
    st.sampled_from(
        [IGNORE, "<!-- openclaw:dreaming:rem:start -->", "`", "```", "\n", "# ", "> ", "<!--", "a b"]
    ),
    max_size=6,
).map("".join)


@pytest.mark.parametrize(
    "example",
    [f"```\n{IGNORE}\n```", f"Write `{IGNORE}` there.", f"> {IGNORE}", f"- Keep {IGNORE} in mails."],
)
def test_an_example_of_the_ignore_comment_silences_nothing(example):
    assert found({"MEMORY.md": f"{example}\n\n- Key: {token()}\n"}, "secret")
    assert not found({"MEMORY.md": f"{IGNORE}\n\n- Key: {token()}\n"}, "secret")


@given(PIECES, PIECES)
def test_nothing_that_is_remembered_changes_how_the_rest_of_its_note_is_read(before, after):
    draft = Draft(memory_of({"MEMORY.md": "# M\n"}, "openclaw"))
    path = remember(draft, f"{before} The shop opens at nine {after}", "decision")
    draft.append(path, ["- A later line."])
    note = draft.note(path)
    assert not note.silences("secret", note.line_count)
    assert not note.managed_lines
    assert note.structure.blocks[-1][:2] == ("item", note.line_count)


def test_a_fact_is_remembered_again_after_it_was_reversed_or_rejected():
    draft = Draft(memory_of({"MEMORY.md": "# M\n\n## Rejected\n\n- Ship by air.\n"}, "openclaw"))
    facts = ["The shop opens on Sundays.", "The shop no longer opens on Sundays."] * 2 + ["Ship by air."] * 2
    for fact in facts:
        path = remember(draft := Draft(draft.memory), fact, "decision")
    assert [line[2:-13] for line in draft.note(path).lines[2:]] == facts[:-1]


@pytest.mark.parametrize(
    "reviewer",
    [
        "cat",
        """echo '{"review": "other", "keep": [1]}'""",
        """sh -c 'yes {\\"a\\": | head -c 900000'""",
        "yes",
    ],
    ids=["an echo", "another token", "endless nesting", "endless output"],
)
def test_what_is_no_answer_deletes_no_session(ws, reviewer):
    ws.write({FIRST: f'## Decisions\n\n- {DECISION}\n- The test printed {{"keep": []}} at the end.\n'})
    ws.guardian("promote", "--reviewer", reviewer, "--yes", "--delete", code=2)
    assert (ws / FIRST).exists()


def test_a_hosts_template_is_no_loss(ws):
    template = "# Memory\n\nFacts that last are kept in this file.\n"
    template += "".join(f"\n## {name}\n\n(Put what you learn about {name} here)\n" for name in "ABCD")
    ws.commit(
        {"memory/MEMORY.md": template + "\n---\n\n*Kept up by the host.*\n", "memory/history.jsonl": ""}
    )
    assert ws.write({"memory/MEMORY.md": bullets("facts", 4)}).findings("lost-content") == []
