"""A bare `guardian`, the head of `status`, and the help."""

import re

from support import LOG, Workspace, log, token

from memory_guardian.cli.app import COMMANDS


def test_following_the_next_step_ends_with_nothing_to_do(ws):
    ws.commit({"MEMORY.md": f"Key: {token()}\n", LOG: log("A"), "memory/2026-01-01.md": log("Old")})
    ws.write({LOG: log("B")})
    ways = {
        "hook": "hook install",
        "recover": "recover --lost --yes",
        "fix": "fix --yes",
        "promote": "promote --yes",
    }
    for step, way in ways.items():
        assert re.findall(r"Next, .*: guardian (\w+)", ws.guardian().stdout) == [step]
        ws.guardian(*way.split())
    assert re.search(r"No errors and no warnings.\nUpkeep last ran .*\n\nNothing to do", ws.guardian().stdout)


def test_status_leads_with_errors_and_shows_idle_triggers_only_when_asked(plain):
    plain.write({"MEMORY.md": "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", LOG: "x\n"})
    said = plain.guardian("status").stdout
    assert said.splitlines()[1] == "1 error"
    assert said.endswith("Next, to guard it against overwrites: guardian init --agent openclaw\n")
    assert ("Nothing to do" in said, "triggers" in said) == (False, False)
    assert "chatgpt-export" in plain.guardian("status", "--verbose").stdout


def test_outside_memory_the_commands_are_listed_by_job(plain):
    said = plain.guardian(code=2).stderr
    assert re.findall(r"(?m)^  ([a-z]+)  ", said) == list(COMMANDS)
    assert ("Everyday commands:" in said, said.endswith("guardian init\n")) == (True, True)


def test_an_old_loss_does_not_come_before_the_guards(ws):
    ws.commit({"MEMORY.md": log("A")}, date="2025-01-01")
    ws.commit({"MEMORY.md": ""}, date="2025-01-02")
    said = ws.guardian().stdout
    assert ("Still missing" in said, "guardian hook install" in said) == (True, True)


def test_a_merge_in_progress_comes_before_all_else(ws):
    ws.commit({"MEMORY.md": "- Review takes 3 approvals.\n"})
    ws.git("switch", "-qc", "side")
    ws.commit({"MEMORY.md": "- Review takes 4 approvals.\n"})
    ws.git("switch", "-q", "main")
    ws.commit({"MEMORY.md": "- Review takes 2 approvals.\n"})
    ws.git("merge", "side", code=1)
    assert "Next, to finish the merge that is in progress: git status" in ws.guardian().stdout


def test_status_of_all_memories_says_that_it_leaves_out_the_repository_here(ws, home):
    ws.commit({"SOUL.md": "# Soul\n", LOG: log("A")})
    Workspace(home).write({".claude/projects/-shop/memory/MEMORY.md": "- Opens at nine.\n"})
    assert "For those in this folder: guardian status" in ws.guardian("status", "--all").stdout
