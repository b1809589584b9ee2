import os
import subprocess

import pytest
from support import GUARDIAN, LOG, bullets

INDEX = "# Mémoire\n\n- [A](a.md)\n- [Gone](gone.md)\n"
SAVED = {
    "crlf": INDEX.replace("\n", "\r\n").encode(),
    "cr": INDEX.replace("\n", "\r").encode(),
    "bom": INDEX.encode("utf-8-sig"),
    "utf-16": INDEX.encode("utf-16"),
    "no last newline": INDEX.rstrip().encode(),
    "a long line": (INDEX + "\n" + "word " * 10_000).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved_the_result_is_the_same(plain, form):
    assert plain.write({"MEMORY.md": SAVED[form], "a.md": "a\n"}).places(
        "dead-link", "orphan", "unreadable"
    ) == [("MEMORY.md", 4)]


def test_odd_names_are_notes_like_any_other(ws):
    ws.commit(
        {"MEMORY.md": "[a](A.MD) [b](my%20note.md) [c](笔记.md) [d](<n[1].md>)\n"}
        | dict.fromkeys(("A.MD", "my note.md", "笔记.md", "n[1].md"), "x\n")
    )
    report = ws.json("check")
    assert (report["totals"]["files"], report["findings"]) == (5, [])


@pytest.mark.parametrize(
    ("data", "severity"),
    [
        ("café — done\n".encode("cp1252"), "warning"),
        (bytes(range(256)) * 9, "error"),
        ("no mark\n".encode("utf-16-be"), "error"),
        (b"text\0\0\0\0more\n", "error"),
    ],
)
def test_bad_bytes_are_one_finding(plain, data, severity):
    assert [(f.rule, f.severity) for f in plain.write({LOG: data}).findings()] == [("unreadable", severity)]


def test_symlink_loops_and_pipes_do_not_hang(plain):
    plain.write({LOG: bullets("A", 9)})
    (plain / "memory/loop").symlink_to(".")
    (plain / "memory/up").symlink_to("..")
    (plain / "memory/latest.md").symlink_to("2026-03-19.md")
    (plain / "memory/2026-03-20.md").symlink_to("2026-03-20.md")
    os.mkfifo(plain / "memory/pipe.md")
    assert [(f.rule, f.path) for f in plain.findings()] == [("unreadable", "memory/2026-03-20.md")]


def test_only_broken_frontmatter_gets_a_note_and_all_are_read(plain):
    fronts = {"a": "type: user", "b": "metadata:\n  type: user", "d": "name: dee\ndescription: Use when: x"}
    plain.write({f"{name}.md": f"---\n{front}\n---\nText.\n" for name, front in fronts.items()})
    plain.write({"c.md": "Text.\n", "MEMORY.md": "[[a]] [[b]] [[c]] [[dee]]\n"})
    assert [(f.rule, f.severity, f.path, f.line) for f in plain.findings()] == [
        ("frontmatter", "note", "d.md", 3)
    ]


@pytest.mark.parametrize("front", ["a: " + "[" * 5000, "a: &x [1]\nb: [*x, *x]", "a: \x07"], ids=range(3))
def test_hostile_frontmatter_is_only_a_note(plain, front):
    assert [f.rule for f in plain.write({LOG: f"---\n{front}\n---\n"}).findings()] == ["frontmatter"]


def test_conflict_markers_count_outside_fences(plain):
    conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"
    plain.write({LOG: f"Title\n=======\n```\n{conflict}```\n{conflict}"})
    assert [(f.rule, f.line, f.end_line) for f in plain.findings()] == [("conflict-marker", 10, 14)]


@pytest.mark.parametrize(
    ("config", "line", "cause"),
    [
        ("limits:\n  file_line: 9", 2, "limits.file_lines"),
        ("stale_days: 9", 1, "limits.stale_days"),
        ("\nlimits: {stale_days: soon}", 2, "whole number"),
        ("rules:\n  orphan: loud", 2, "off, note"),
        ("rules:\n  orphans: off", 2, "rules.orphan"),
        ("paths:\n  archive: ../out", 2, "inside"),
        ("zones:\n  yellow: 9000", 2, "zones.orange"),
        ("layout: notes\nlayout: cline", 2, "twice"),
        ("limits:\n\tfile_lines: 3", 2, "a tab"),
        ("- a list", 1, "key: value"),
    ],
)
def test_a_bad_config_is_exit_2_with_its_line_and_cause(plain, config, line, cause):
    said = plain.write({LOG: "", ".guardian.yaml": config + "\n"}).guardian("check", code=2).stderr
    assert f".guardian.yaml:{line}:" in said
    assert cause in said


def test_settings_change_limits_levels_and_paths(plain):
    config = "paths: {memory: brain, exclude: [drafts]}\nlimits: {file_lines: 2}\n"
    config += "rules: {file-too-long: error, orphan: off}\nignore: {file-too-long: [b.md]}\n"
    plain.write(
        {".guardian.yaml": config.replace("\n", "\r\n").encode("utf-16")}
        | dict.fromkeys(("brain/a.md", "brain/b.md", "brain/drafts/c.md"), "1\n2\n3\n")
    )
    assert [(f.path, f.severity) for f in plain.findings()] == [("brain/a.md", "error")]


def test_comments_silence_the_next_block_or_the_file(plain):
    index = "<!-- guardian-ignore: dead-link -->\n- [A](a.md)\n- [B](b.md)\n"
    assert plain.write({"MEMORY.md": index, "c.md": "<!-- guardian-ignore-file: orphan -->\n"}).places() == [
        ("MEMORY.md", 3)
    ]


@pytest.mark.parametrize(
    ("limit", "code"), [("files: 2", 2), ("depth: 2", 2), ("total_mb: 0.001", 2), ("file_mb: 0.001", 1)]
)
def test_past_a_limit_the_setting_is_named(plain, limit, code):
    plain.write(
        {
            LOG: "x" * 2000,
            "memory/a/b/c.md": "",
            "memory/d.md": "",
            ".guardian.yaml": f"limits: {{{limit}}}\n",
        }
    )
    assert f"limits.{limit.partition(':')[0]}" in plain.guardian("check", code=code).said


def test_escape_sequences_and_markup_arrive_as_text(plain):
    plain.write({"MEMORY.md": "- [a](<\x1b[31m[bold]x.md>)\n", "\x1b]0;title\x07[red].md": "x\n"})
    for command in ("check", "check --format json", "status -v", "reindex --dry-run", "search bold", "graph"):
        assert "\x1b" not in plain.guardian(*command.split(), code=None).said
    assert "\\x1b[31m[bold]x.md" in plain.guardian("check", code=1).stdout


@pytest.mark.parametrize("command", ["check", "status", "promote --dry-run", "check --format json"])
def test_an_ascii_locale(plain, command):
    plain.write({"memory/2026-01-01-日记.md": "- 我们决定以后使用新的数据库方案\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert plain.guardian(*command.split(), env=ascii_only).stdout.isascii()


def test_without_git_a_check_runs_and_the_rest_say_why_not(ws):
    ws.commit({LOG: "x\n"})
    assert "git was not found" in ws.guardian("check", env={"PATH": ""}).stdout
    assert "Install git" in ws.guardian("recover", env={"PATH": ""}, code=2).stderr


def test_a_closed_pipe_ends_quietly(plain):
    plain.write({"MEMORY.md": "- [a](gone.md)\n"})
    process = subprocess.Popen(
        [*GUARDIAN, "check"], cwd=plain.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 1)
