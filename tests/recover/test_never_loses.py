"""Safeguards that only a bug, a kill or a long history puts to work."""

import itertools
import json
import shutil
import sys
from functools import partial

import pytest
from interrupt import interrupt
from support import LESSON, LOG, NOISE, Workspace, log, sections, token

from memory_guardian.edits.plan import Plan

OLD, NOTE = "memory/2026-01-01.md", "memory/kiln.md"
#: No input leads to a plan that hides a loss, so this is the command line with that bug put in.
FORGETS_TO_DECLARE = f"""
from {Plan.__module__} import Plan
from memory_guardian.__main__ import main

Plan.gives_up = property(lambda plan: (), lambda plan, lines: None)
main()
"""


def tell_agent_hook(ws, event, **fields):
    payload = {"hook_event_name": event, "cwd": str(ws.root), **fields}
    said = ws.guardian("hook", "agent", stdin=json.dumps(payload)).stdout
    return json.loads(said or "{}").get("hookSpecificOutput", {})


def test_a_plan_that_loses_a_line_without_declaring_it_is_refused_as_a_bug(ws):
    ws.commit({"MEMORY.md": "# Memory\n", OLD: f"- {LESSON}\n- {NOISE}\n"})
    before = ws.state()
    done = ws.run([sys.executable, "-P", "-c", FORGETS_TO_DECLARE, "promote", "--yes", "--delete"], code=3)
    assert OLD in done.stderr
    assert ws.state() == before


@pytest.mark.parametrize(
    ("files", "command", "moving"),
    [
        ({"MEMORY.md": "# Memory\n", OLD: f"- {LESSON}\n"}, "promote --yes --delete", [LESSON]),
        (
            {"MEMORY.md": "- [Big](big.md)\n", "big.md": "# Big\n" + sections("ABCD", each=150)},
            "fix --yes",
            sections("ABCD", each=150).splitlines(),
        ),
    ],
    ids=["out of a log that is deleted", "out of a note that is split"],
)
def test_text_that_moves_is_in_some_note_wherever_the_run_is_killed(plain, files, command, moving):
    plain.write(files).git("init", "-q")
    for step in itertools.count(1):
        copy = Workspace(shutil.copytree(plain.root, plain.root.with_name(f"copy{step}")))
        done = copy.guardian(*command.split(), code=None, prepare=partial(interrupt, step, "kill"))
        notes = "".join(note.read_text() for note in copy.root.glob("**/*.md"))
        assert [line for line in moving if line not in notes] == [], f"killed at step {step}"
        if "INTERRUPTED" not in done.stderr:
            break
    assert step > 3
    assert done.returncode == 0
    assert copy.files() != plain.files()


def test_an_automatic_snapshot_with_the_only_copy_of_a_text_never_expires(ws):
    def snapshot():
        tell_agent_hook(ws, "PostToolBatch")

    ws.commit({"MEMORY.md": "# Memory\n", LOG: "# Log\n"})
    ws.write({LOG: "# Log\n- Overwritten later.\n"})
    snapshot()
    ws.write({LOG: "# Log\n", NOTE: "- Deleted later.\n"})
    snapshot()
    ws.write({NOTE: None}).stage({LOG: "# Log\n- Only ever staged.\n"}).write({LOG: "# Log\n"})
    snapshot()
    ws.git("reset", "-q")
    holders = ws.json("snapshot", "list")["snapshots"]
    assert [one["kind"] for one in holders] == ["automatic"] * 3
    for lines in range(1, 48):
        ws.write({LOG: "# Log\n" + "- More.\n" * lines})
        snapshot()
    left = ws.json("snapshot", "list")["snapshots"]
    assert left[0]["number"] == 50
    assert len(left) < 50, "nothing has expired, so nothing was put to the test"
    assert left[-3:] == holders
    ws.guardian("recover", "--to", holders[-1]["id"], "--yes")
    assert "Overwritten later" in ws.read(LOG)


def test_prune_keeps_both_sides_of_an_operation_so_that_it_can_be_undone(ws):
    ws.commit({"MEMORY.md": "# Memory\n"})
    before = ws.write({OLD: f"- {LESSON}\n- {NOISE}\n"}).files()
    spare = ws.json("snapshot")["id"]
    ws.guardian("promote", "--yes", "--delete")
    ws.guardian("snapshot", "prune", "--keep=1", "--older-than=0", "--yes")
    assert spare not in [one["id"] for one in ws.json("snapshot", "list")["snapshots"]]
    ws.guardian("undo", "--yes")
    assert ws.files() == before


def test_the_agent_hook_refuses_a_log_overwrite_that_adds_a_secret_and_does_not_merge_it(ws):
    def write(text):
        call = {"file_path": str(ws / LOG), "content": text}
        return tell_agent_hook(ws, "PreToolUse", tool_name="Write", tool_input=call)

    ws.commit({"MEMORY.md": "# Memory\n", LOG: log("A")})
    assert write(log("B"))["updatedInput"]["content"] == log("A", "B")
    answer = write(log("B") + f"- Key {token()}\n")
    assert "updatedInput" not in answer
    assert answer["permissionDecision"] == "deny"
    assert token() not in json.dumps(answer)


def test_one_past_rewrite_does_not_make_a_note_working_state(hooked):
    hooked.commit({NOTE: log("K")})
    hooked.commit({NOTE: log("L")})
    hooked.stage({NOTE: log("M")})
    assert [finding.severity for finding in hooked.findings("lost-content")] == ["error"]
    assert NOTE in hooked.try_commit(code=1).stderr
