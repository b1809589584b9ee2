"""What someone evidently meant wins, and it wins for one actor and one state only."""

import json
import random
import uuid
from datetime import date

import pytest
from support import LOG, TODAY, bullets, log, token

from memory_guardian.api.watch import look
from memory_guardian.workspace.discovery import Place, discover

NOTE, PRIVATE = "memory/glaze.md", bullets("private", 3)


def watched(ws):
    """One look of `watch --mend`."""
    return look(discover(Place(ws.root, date.fromisoformat(TODAY), ws.root)), may_mend=True)


def event(ws, name, session="1", **more):
    payload = {"hook_event_name": name, "session_id": session, "cwd": str(ws.root), **more}
    said = ws.guardian("hook", "agent", stdin=json.dumps(payload)).stdout
    return json.loads(said or "{}").get("hookSpecificOutput", {})


def write(ws, path, text, session="1", call=None):
    """The agent's Write tool. Returns the hook's answer before it."""
    tool = {"tool_name": "Write", "tool_input": {"file_path": path, "content": text}}
    said = event(ws, "PreToolUse", session, tool_use_id=call or uuid.uuid4().hex, **tool)
    if "permissionDecision" not in said:
        ws.write({path: said.get("updatedInput", tool["tool_input"])["content"]})
    return said


def by_watcher(ws, text):
    watched(ws.write({LOG: text}))


def by_commit(ws, text):
    ws.stage({LOG: text}).try_commit("--allow-empty")


def by_agent(ws, text):
    write(ws, LOG, text)


GUARDS = pytest.mark.parametrize("change", [by_watcher, by_commit, by_agent])


@pytest.fixture
def guarded(ws):
    ws.commit({"SOUL.md": "# Soul\n", "MEMORY.md": "# M\n", LOG: log("A"), NOTE: log("G", each=12)})
    ws.guardian("hook", "install", "--mend")
    watched(ws)
    return ws


@GUARDS
def test_lines_that_are_taken_out_a_second_time_stay_out_under_every_guard(guarded, change):
    change(guarded, log("A", "B") + PRIVATE)
    change(guarded, log("A", "B"))
    assert PRIVATE in guarded.read(LOG)
    change(guarded, log("A", "B"))
    assert not watched(guarded).findings
    guarded.stage({}).try_commit("--allow-empty")
    assert guarded.read(LOG) == log("A", "B")
    assert guarded.findings("lost-content") == []
    assert not any(loss["still_missing"] for loss in guarded.json("recover")["events"])


@GUARDS
def test_no_run_of_overwrites_with_fresh_text_loses_a_line(guarded, change):
    chance, written = random.Random(change.__name__), set(log("A").splitlines())
    for number in range(3):
        text = log(f"fresh {number}", each=chance.randint(3, 6)) + chance.choice(
            ["- [ ] Keep the existing shelves until Monday (as agreed)\n", "(the rest is unchanged)\n", ""]
        )
        change(guarded, text)
        written |= set(text.splitlines())
        assert written <= set(guarded.read(LOG).splitlines())


def test_each_repair_says_how_to_make_the_removal_stand(guarded):
    assert "remove them again" in write(guarded, LOG, log("B"))["additionalContext"]
    assert "remove them again" in guarded.stage({LOG: log("C")}).try_commit().said


@pytest.mark.parametrize(
    ("is_committed", "command"),
    [
        (False, "stash"),
        (False, "restore memory"),
        (True, "reset --hard HEAD~1"),
        (True, "revert --no-edit HEAD"),
        (True, "checkout HEAD~1"),
        (True, "checkout HEAD~1 -- memory"),
    ],
)
def test_the_watcher_leaves_what_git_does(guarded, is_committed, command):
    (guarded.commit if is_committed else guarded.write)({LOG: log("A", "B")})
    watched(guarded)
    guarded.git(*command.split())
    assert not watched(guarded).findings
    assert guarded.read(LOG) == log("A")


@pytest.mark.parametrize("save", ["write", "stage", "commit"])
def test_an_overwrite_is_not_taken_for_gits_doing_because_git_has_it(guarded, save):
    getattr(guarded, save)({LOG: log("B")})
    assert watched(guarded).mended == (LOG,)


@pytest.mark.parametrize("trailer", ["Guardian-Allow: lost-content", ""])
def test_a_pulled_loss_is_never_put_back_and_is_told_unless_it_was_allowed(guarded, trailer):
    guarded.git("switch", "-qc", "other")
    guarded.commit({LOG: "# Log\n"}, f"Forget\n\n{trailer}")
    guarded.git("switch", "-q", "main")
    guarded.git("pull", "-q", ".", "other")
    assert bool(watched(guarded).findings) == (not trailer)
    assert guarded.read(LOG) == "# Log\n"


def test_a_refusal_belongs_to_one_session_and_one_state(guarded):
    assert "permissionDecision" in write(guarded, NOTE, "")
    assert "permissionDecision" in write(guarded, NOTE, "", session="2")
    guarded.write({NOTE: log("G", "H", each=12)})
    assert "permissionDecision" in write(guarded, NOTE, "")
    assert "lost-content" in event(guarded.write({NOTE: ""}), "PostToolBatch")["additionalContext"]


def test_a_call_that_arrives_twice_accepts_nothing(guarded):
    for _ in range(2):
        write(guarded, NOTE, "", call="one call")
    assert guarded.findings("lost-content")


def test_a_removal_that_the_agent_confirms_outside_git_leaves_the_reports_clean(plain):
    plain.write({"MEMORY.md": "- [A](a.md)\n", "a.md": log("A", "B", "C")})
    for _ in range(2):
        write(plain, "a.md", log("A"))
    assert event(plain, "PostToolBatch") == {}
    assert plain.findings() == []
    assert plain.json("status")["missing"] == []


def test_an_accepted_loss_excuses_neither_another_note_nor_the_same_lines_later(guarded):
    guarded.stage({NOTE: ""}).try_commit()
    guarded.guardian("recover", "--accept", "--yes")
    guarded.stage({"SOUL.md": bullets("S", 9)}).try_commit()
    guarded.stage({"SOUL.md": ""}).try_commit()
    assert "Guardian-Allow" not in guarded.git("log", "-1")
    guarded.stage({NOTE: log("G", each=12) + "- Again.\n"}).try_commit()
    guarded.stage({NOTE: ""}).try_commit()
    assert (NOTE, None) in guarded.places("lost-content")


def test_accepting_the_removal_of_all_memory_leaves_check_clean(ws):
    ws.commit({"MEMORY.md": bullets("M", 9), LOG: log("A")})
    ws.commit({"MEMORY.md": None, LOG: None})
    ws.guardian("recover", "--accept", "--yes")
    assert ws.findings("lost-content") == []


def test_a_damaging_amend_under_mend_is_named_and_comes_back(guarded):
    guarded.stage({NOTE: log("G", each=12) + log("H", each=30)}).try_commit()
    guarded.stage({NOTE: log("G", each=12) + "- x\n"}).try_commit("--amend")
    [finding] = guarded.findings("lost-content")
    guarded.guardian(*finding.hint.partition(": guardian ")[2].split(), "--yes")
    assert bullets("H", 30) in guarded.read(NOTE)


def test_undo_passes_over_a_guards_repair(guarded):
    guarded.write({"memory/a.md": "Nothing lists this.\n"}).guardian("fix", "--yes", "--select", "orphan")
    guarded.stage({LOG: log("A") + f"- Key: {token()}\n"}).try_commit()
    guarded.guardian("undo", "--yes")
    assert guarded.read("MEMORY.md") == "# M\n"
    assert "nothing to undo" in guarded.guardian("undo", "--yes", code=2).said
    assert token() not in guarded.read(LOG)


def test_moving_a_secret_out_keeps_claude_codes_layout(ws):
    ws.commit({"MEMORY.md": "- [A](a.md)\n", "a.md": "A\n"})
    ws.guardian("hook", "install", "--mend")
    ws.stage({"a.md": f"A\nKey: {token()}\n"}).try_commit()
    assert ws.json("check")["layout"] == "claude-code"


def test_a_loss_that_was_put_back_does_not_come_back_again(ws):
    first = "# M\n\n- The van is parked behind the shed at night.\n" + bullets("M", 9)
    for text in (first, "# M\n", first, "# M\n\n" + bullets("M", 9), "# M\n\n- A fresh start.\n"):
        ws.commit({"MEMORY.md": text})
    ws.guardian("recover", "--lost", "--yes")
    assert bullets("M", 9) in ws.read("MEMORY.md")
    assert "The van" not in ws.read("MEMORY.md")


@pytest.mark.parametrize("name", ["spending.md", "working-style.md", "todo.md", "invoices.md"])
def test_no_guess_about_a_note_excuses_its_wipe_however_often(hooked, name):
    path, text = f"memory/{name}", "Auto-generated invoices\n\n" * (name == "invoices.md") + bullets("N", 12)
    for version in (text, "", text, "", text):
        hooked.commit({path: version})
    hooked.stage({path: ""}).try_commit(code=1)
    assert any(loss["still_missing"] for loss in hooked.json("recover")["events"])


def test_inside_a_reviewer_the_hook_is_silent_and_nothing_is_written(guarded):
    inside, before = {"GUARDIAN_REVIEWER": "1"}, guarded.write({NOTE: ""}).state()
    start = json.dumps({"hook_event_name": "SessionStart", "cwd": "."})
    assert guarded.guardian("hook", "agent", stdin=start, env=inside).said == ""
    guarded.guardian("recover", "--lost", "--yes", env=inside, code=2)
    assert guarded.state() == before


def test_an_oversized_write_is_refused_unread(guarded):
    assert "4,000,000" in write(guarded, NOTE, "y " * 2_000_001)["permissionDecisionReason"]


def test_a_fix_that_was_killed_is_finished_and_writes_nothing_twice(ws):
    ws.commit({"MEMORY.md": "- [A](a.md)\n", "a.md": log("A", "B", each=160)})
    ws.guardian("fix", "--yes", "--select", "file-too-long")
    whole = ws.files()
    [record] = (ws / ".git/guardian").glob("*/operations/*.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"state": "started", "finished": False}))
    ws.git("checkout", "a.md")
    ws.guardian("fix", "--yes", "--select", "file-too-long")
    assert ws.files() == whole


def test_a_second_removal_passes_in_silence_after_an_append(ws):
    ws.commit({LOG: log("A", "B")})
    ws.guardian("hook", "install", "--mend")
    ws.write({LOG: log("A")}).try_commit("-a")
    ws.write({LOG: log("A", "B", "C")}).try_commit("-a")
    ws.write({LOG: log("A", "C")})
    assert ws.try_commit("-a").said == ""
    assert ws.read(LOG) == log("A", "C")
