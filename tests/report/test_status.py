import os
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from support import LOG, TODAY

import memory_guardian


def ago(days):
    return date.fromisoformat(TODAY) - timedelta(days)


@pytest.mark.parametrize(
    ("folder", "days", "config", "weight", "flagged"),
    [
        ("thinking/sequential", 7, "", 1, False),
        ("thinking/sequential", 8, "", 2 ** (-8 / 30), False),
        ("thinking/workflow", 14, "", 1, False),
        ("thinking/workflows", 15, "", 2**-0.5, False),
        ("other", 60, "", 0.25, False),
        ("other", 61, "", 2 ** (-61 / 30), True),
        ("other", 44, "decay: {subtract_grace: true}", 0.5, False),
    ],
)
def test_decay(plain, folder, days, config, weight, flagged):
    note = f"---\nlast_accessed: {ago(days)}T10:00:00.1234567Z\n---\n"
    plain.write({f"memory/{folder}/a.md": note, "memory/thinking/.keep": "", ".guardian.yaml": config})
    (file,) = memory_guardian.status(plain.root).decay.files
    assert (file.days, file.weight, file.flagged, file.source) == (
        days,
        pytest.approx(weight, abs=1e-5),
        flagged,
        "frontmatter",
    )


def test_the_newest_sign_of_use_wins_and_a_report_changes_no_byte_or_time(ws):
    ws.commit(
        {f"memory/thinking/{name}.md": f"---\nlast_accessed: {ago(40)}\n---\n{name}\n" for name in "abc"},
        date=ago(90),
    )
    ws.commit({"memory/thinking/c.md": "changed\n"}, date=ago(1))
    with closing(sqlite3.connect(ws / "memory.db")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE file_content (file_path, last_accessed)")
        database.execute(
            "INSERT INTO file_content VALUES ('memory://thinking/a', ?)", (f"{ago(5)} 08:00:00",)
        )
    notes = list((ws / "memory").rglob("*.md"))
    for note in notes:
        os.utime(note, (1, 2))

    def times():
        return {path: path.stat().st_mtime_ns for path in ws.root.parent.rglob("*")}, [
            note.stat().st_atime for note in notes
        ]

    before = times()
    for command in ("check", "check --staged", "sessions", "recover", "graph", "promote --format json"):
        ws.guardian(*command.split())
    report = ws.json("status")
    assert times() == before
    assert [(f["source"], f["days"]) for f in sorted(report["decay"]["files"], key=lambda f: f["path"])] == [
        ("maenifold", 5),
        ("frontmatter", 40),
        ("git", 1),
    ]
    assert report["activity"]["active"] == ["memory/thinking/c.md"]


def test_the_budget_counts_cjk_sensibly_and_shows_the_hosts_caps(plain):
    plain.write({"MEMORY.md": "字" * 1000, f"memory/{TODAY}.md": "word" * 500, LOG: "x" * 9000})
    budget = [(line["tokens"], line["target"]) for line in plain.json("status")["budget"]]
    assert budget == [(2000, 2000), (1000, 1500), (500, 1000), (500, 500)]
    text = plain.guardian("status").stdout
    assert "estimate" in text
    assert "5%  of 20,000" in text


def test_growth_says_when_the_next_zone_comes(ws):
    for days in range(10, -1, -1):
        ws.commit({LOG: "x\n" * (1100 - 100 * days)}, date=ago(days))
    assert "+100 lines a day, yellow in about 9 days" in ws.guardian("status").stdout


@pytest.mark.parametrize("over", [0, 1])
def test_migration_triggers_at_their_boundaries(plain, over):
    plain.write(
        {
            "memory/permanent/a.md": "x\n" * (5000 + over),
            "memory/archive/one/value-stack.md": "- item\n  - child\n" * (100 + over),
        }
    )
    plain.write(
        {
            f"memory/archive/two/{n}.md": "[v](../one/value-stack.md) [same batch](0.md)\n"
            for n in range(50 + over)
        }
    )
    plain.write({"export/conversations.json": "[]"} if over else {})
    triggers = plain.json("status")["migration"]
    assert [(t["value"] - t["limit"], t["fired"], "guardian " in t["action"]) for t in triggers] == [
        (over, bool(over), True)
    ] * 4
