import json
import os
import pty
import subprocess
import sys

import pytest
from support import bullets

import memory_guardian


def test_sixty_stale_sessions_are_one_line_and_json_has_them_all(plain):
    plain.write({f"memory/2026-01-01-{n}.md": "x\n" for n in range(60)})
    lines = plain.guardian("check").stdout.splitlines()
    assert lines[0].startswith("openclaw memory")
    assert "60 notes, 60 lines" in lines[1]
    assert len([line for line in lines if "stale" in line or "2026-01-01" in line]) == 1
    assert len(plain.json("check")["findings"]) == 60


def test_a_very_unhealthy_memory_still_fits_a_screen(plain):
    note = "---\na: b: c\n---\n[x](gone.md)\n<<<<<<< x\n" + "x\n" * 400
    plain.write(
        {f"memory/permanent/{n}.md": bullets(n // 2, 2) + note for n in range(60)}
        | {f"memory/sessions/2026-01-01-{n}.md": note for n in range(9)}
    )
    assert len(plain.guardian("check", code=1).stdout.splitlines()) <= 36


def test_json_sarif_and_python_say_the_same(plain):
    plain.write({"MEMORY.md": "- [a](gone.md)\n", "my note.md": "x\n"})
    report = plain.json("check")
    assert (report["schema"], report["status"], set(report["totals"])) == (
        1,
        "critical",
        {"files", "lines", "bytes", "tokens"},
    )
    assert set(report["findings"][0]) == {
        "rule",
        "severity",
        "path",
        "line",
        "end_line",
        "fixable",
        "message",
        "hint",
        "related",
    }
    sarif = json.loads(plain.guardian("check", "--format", "sarif", code=1).stdout)
    results = sarif["runs"][0]["results"]
    assert [(r["ruleId"], r["level"]) for r in results] == [(f.rule, f.severity) for f in plain.findings()]
    assert results[1]["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "my%20note.md"}


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("", 1),
        ("--ignore dead-link", 0),
        ("--select orphan", 0),
        ("--select orphan --fail-on warning", 1),
        ("--select orfan", 2),
        ("--staged", 2),
    ],
)
def test_exit_codes(plain, options, code):
    plain.write({"MEMORY.md": "- [a](gone.md)\n", "b.md": "x\n"})
    assert plain.guardian("check", *options.split(), code=None).returncode == code


def test_explain_and_completion_know_the_rules(plain):
    assert "Fix:" in plain.guardian("explain", "orphan").stdout
    assert "dead-link" in plain.guardian("explain", "deadlink", code=2).stderr
    words = {"_GUARDIAN_COMPLETE": "complete_bash", "COMP_WORDS": "guardian explain or", "COMP_CWORD": "2"}
    assert plain.run([sys.executable.rpartition("/")[0] + "/guardian"], env=words).stdout.split() == [
        "orphan"
    ]


def test_the_python_interface_raises_where_the_command_exits_with_2(plain):
    with pytest.raises(memory_guardian.GuardianError, match="No agent memory"):
        memory_guardian.check(plain.root)


def test_a_check_needs_no_unix_modules_and_loads_no_search(plain):
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "termios", "resource", "tty"]))
        sys.modules.update(dict.fromkeys(["faiss", "fastembed", "sqlite3"]))
        from memory_guardian.__main__ import main
        main()"""
    assert (
        "No problems"
        in plain.write({"MEMORY.md": "# Memory\n"}).run([sys.executable, "-c", script, "check"]).stdout
    )


def test_long_work_counts_its_seconds_in_a_terminal_and_clears_the_line(plain):
    reader, screen = pty.openpty()
    script = (
        "import signal\nfrom memory_guardian.render.terminal import working\nwith working('Planning'): "
        "signal.pause()"
    )
    subprocess.run(
        [sys.executable, "-c", script], stderr=screen, env=os.environ | {"TERM": "xterm"}, check=True
    )
    assert os.read(reader, 100) == b"\rPlanning... 1 s\r\x1b[K"
