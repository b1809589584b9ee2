import os

import pytest
from support import LOG, Workspace


def levels(workspace, rule):
    return [finding.severity for finding in workspace.findings(rule)]


@pytest.mark.parametrize(
    ("lines", "zone", "found"),
    [
        (1999, "green", []),
        (2000, "yellow", ["note"]),
        (2999, "yellow", ["note"]),
        (3000, "orange", ["warning"]),
        (4999, "orange", ["warning"]),
        (5000, "red", ["warning"]),
    ],
)
def test_zones_leave_the_archive_out(plain, lines, zone, found):
    plain.write({"memory/permanent/a.md": "x\n" * lines, "memory/archive/a.md": "x\n" * 9000})
    assert (plain.json("check")["zone"], levels(plain, "memory-size")) == (zone, found)


def test_red_is_an_error_only_while_archiving_would_lower_it(plain):
    plain.write({"memory/sessions/session_2026-01-01_a.md": "x\n" * 5000})
    assert levels(plain, "memory-size") == ["error"]
    plain.guardian("fix", "--yes")
    assert levels(plain, "memory-size") == []


def test_file_too_long_names_headings_to_split_at(plain):
    long = "# Title\n" + "x\n" * 149 + "## Middle\n" + "x\n" * 150
    plain.write(
        {"memory/permanent/ok.md": "x\n" * 300}
        | {f"memory/{layer}/a.md": long for layer in ("permanent", "sessions", "archive")}
    )
    found = plain.findings("file-too-long")
    assert [(f.path, f.severity) for f in found] == [
        ("memory/permanent/a.md", "warning"),
        ("memory/sessions/a.md", "note"),
    ]
    assert "Middle" in found[0].message


@pytest.mark.parametrize(
    ("name", "stale"),
    [("2026-03-13", False), ("2026-03-12", True)]
    + [
        (name, True)
        for name in (
            "sprint-2026-03-01",
            "20260301-notes",
            "2026-W09",
            "March 1, 2026",
            "1-mar-2026",
            "2026年3月1日",
            "2026/03/01/a",
        )
    ]
    + [("2026-W12", False), ("03-01-2026", False)],
)
def test_a_sessions_date_comes_from_its_name(plain, name, stale):
    assert bool(plain.write({f"memory/sessions/{name}.md": "x\n"}).findings("stale-session")) == stale


def test_age_survives_a_clone_a_touch_and_a_move(ws, tmp_path):
    ws.commit(
        {"memory/sessions/old.md": "x\n", "memory/sessions/dated.md": "---\ndate: 2026-03-19\n---\n"},
        date="2026-01-01",
    )
    ws.git("mv", "memory/sessions/old.md", "memory/sessions/moved.md")
    ws.commit({})
    ws.git("clone", "-q", ".", tmp_path / "clone")
    clone = Workspace(tmp_path / "clone").write({"memory/sessions/untracked.md": "y\n"})
    os.utime(clone / "memory/sessions/untracked.md", (0, 1_700_000_000))
    assert [path for path, _ in clone.places("stale-session")] == [
        "memory/sessions/untracked.md",
        "memory/sessions/moved.md",
    ]


@pytest.mark.parametrize(
    ("files", "found", "code"),
    [(200, [], 0), (201, ["warning"], 0), (500, ["warning"], 0), (501, ["error"], 1)],
)
def test_session_count_in_the_rule_and_the_report(plain, files, found, code):
    plain.write(
        {f"sessions/session_2026-03-19_{n}.md": "" for n in range(files)}
        | {"sessions/checkpoints/a.yaml": ""}
    )
    assert levels(plain, "session-count") == found
    assert f"Session files:  {files}" in plain.guardian("sessions", code=code).stdout


@pytest.mark.parametrize(
    ("size", "found"),
    [(50 << 20, []), ((50 << 20) + 1, ["warning"]), (100 << 20, ["warning"]), ((100 << 20) + 1, ["error"])],
)
def test_session_disk(plain, size, found):
    plain.write({"sessions/session_2026-03-19_a.md": "", "sessions/dump.bin": ""})
    os.truncate(plain / "sessions/dump.bin", size)
    assert levels(plain, "session-disk") == found


def test_sessions_report_and_its_rules_agree(plain):
    names = (
        "SESSION_2026-03-19_a.md",
        "notes.md",
        "2026-03-18/a.md",
        "checkpoints/2026-03-01/a.checkpoint.yaml",
    )
    report = plain.write({f"sessions/{name}": "x\n" for name in names}).json("sessions")
    assert [report[key] for key in ("status", "files", "checkpoints", "date_folders")] == ["warn", 3, 1, 1]
    assert report["nonconforming"] == ["sessions/notes.md"]
    assert plain.places("session-name", "session-folder") == [
        ("sessions/notes.md", None),
        ("sessions/2026-03-18", None),
    ]


@pytest.mark.parametrize(
    ("index", "cut"),
    [
        ("---\na: 1\nb: 2\nc: 3\nd: 4\n---\n" + "- x\n" * 198, None),
        ("<!--\n" + "c\n" * 50 + "-->\n" + "- x\n" * 200, None),
        ("- x\n" * 201, (201, 201)),
        (("x" * 200 + "\n") * 150, (125, 150)),
        (("x" * 126 + "\n") * 200, (197, 200)),
        (("x" * 125 + "\r\n") * 200, (197, 200)),
        (("字" * 100 + "\n") * 100, None),
        (("😀" * 100 + "\n") * 150, (125, 150)),
    ],
    ids=range(8),
)
def test_claude_code_cuts_the_end(plain, index, cut):
    errors = [f for f in plain.write({"MEMORY.md": index}).findings("not-loaded") if f.severity == "error"]
    assert [(f.line, f.end_line) for f in errors] == ([cut] if cut else [])


def test_notes_behind_the_cut_are_named(plain):
    plain.write(
        {"MEMORY.md": "".join(f"- [N](n{n}.md)\n" for n in range(1, 222))}
        | {f"n{n}.md": "x\n" for n in range(1, 222)}
    )
    (finding,) = plain.findings("not-loaded")
    assert (finding.line, finding.end_line, {place.path for place in finding.related}) == (
        201,
        221,
        {f"n{n}.md" for n in range(201, 222)},
    )


@pytest.mark.parametrize(("lines", "found"), [(179, []), (180, ["warning"]), (200, ["warning"])])
def test_a_nearly_full_cap_warns(plain, lines, found):
    assert levels(plain.write({"MEMORY.md": "- x\n" * lines}), "not-loaded") == found


def test_openclaw_cuts_the_middle_and_starves_memory_last(plain, home):
    line = "x" * 99 + "\n"
    plain.write({LOG: "", "MEMORY.md": line * 250})
    assert [(f.line, f.end_line) for f in plain.findings("not-loaded")] == [(150, 201)]
    plain.write(
        {"MEMORY.md": line * 100} | dict.fromkeys(("AGENTS.md", "SOUL.md", "IDENTITY.md"), line * 175)
    )
    (finding,) = plain.findings("not-loaded")
    assert (finding.path, "shared total" in finding.message) == ("MEMORY.md", True)
    settings = (
        f"// JSON5\n{{agents: {{defaults: {{workspace: '{plain.root}', bootstrapTotalMaxChars: 150000,}}}}}}"
    )
    Workspace(home).write({".openclaw/openclaw.json": settings})
    assert plain.findings("not-loaded") == []
