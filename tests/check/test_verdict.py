"""One verdict covers every memory, in every format, and its commands run as printed."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import DECISION, FIRST, LOG, bullets, log, token

import memory_guardian

BRIEF = "memory-bank/projectbrief.md"


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
@pytest.mark.parametrize("scope", [[], ["--staged"], ["--base", "HEAD"]], ids=["disk", "staged", "base"])
def test_a_loss_in_the_second_memory_fails_in_every_form(ws, scope, form):
    ws.commit({".serena/memories/core.md": log("A"), BRIEF: log("B")})
    assert BRIEF in ws.stage({BRIEF: ""}).guardian("check", *scope, "--format", form, code=1).stdout


def test_each_subagent_is_judged_from_the_root_and_only_its_own_from_inside(ws):
    ws.commit({f".claude/agent-memory/{name}/MEMORY.md": "- A fact\n" for name in "abcd"})
    ws.commit({".claude/agent-memory/e/MEMORY.md": bullets("A", 201), "CLAUDE.md": f"{token()}\n"})
    report = ws.json("check", code=1)
    assert [finding["rule"] for finding in report["findings"]] == ["secret", "not-loaded"]
    assert len(report["memories"]) == 5
    ws.guardian("-C", ".claude/agent-memory/a", "check", "--ignore", "secret")


def test_calls_from_threads_and_across_a_commit_are_right_and_leave_the_process_alone(ws):
    ws.commit({LOG: log("A", "B")})
    ws.guardian("snapshot")
    ws.write({LOG: ""})
    before = (dict(os.environ), os.getcwd())
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(memory_guardian.check, [ws.root] * 8))
    assert {report.findings[0].rule for report in reports} == {"lost-content"}
    ws.commit({LOG: log("A", "B", "C")})
    assert ws.findings() == []
    assert (dict(os.environ), os.getcwd()) == before


@pytest.mark.parametrize("how", ["check work", "-C work check", "-C work/memory check"])
def test_a_printed_command_runs_from_where_it_was_printed(ws, how):
    note = "memory/permanent/legal guardian contacts.md"
    ws.commit({note: log("A")})
    said = ws.write({note: "x\n"}).guardian(*how.split(), cwd="..", code=1).stdout
    _, *arguments = shlex.split(said.partition("Bring it back: ")[2].splitlines()[0])
    ws.guardian(*arguments, "--yes", cwd="..")
    assert bullets("A", 4) in ws.read(note)


def test_a_whole_repository_is_notes_only_when_named_and_its_commands_say_so(ws):
    ws.commit({"guide.md": log("A")})
    ws.guardian("-C", "work", "check", cwd="..", code=2)
    [finding] = ws.write({"guide.md": ""}).json("check", ".", "--select", "lost-content")["findings"]
    ws.guardian(*shlex.split(finding["hint"].partition("guardian ")[2]), "--yes")
    assert ws.read("guide.md") == log("A")


def test_a_session_that_is_not_utf8_is_named_and_stays(ws):
    ws.commit({FIRST: f"- {DECISION}，负责人是张伟\n".encode("gbk")})
    before = ws.state()
    assert "not UTF-8" in ws.guardian("promote", "--yes", "--delete").stderr
    assert ws.state() == before


def test_a_restore_from_a_snapshot_does_not_let_a_new_secret_into_a_commit(hooked):
    hooked.write({LOG: f"{log('A', 'B', 'C')}- Key: {token()}\n"})
    saved = hooked.json("snapshot")["id"]
    hooked.git("checkout", "--", LOG)
    hooked.guardian("recover", "--to", saved, "--yes")
    assert "secret" in hooked.try_commit(code=1).said
