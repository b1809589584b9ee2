"""`log`, and `search --lost`."""

import shlex

from support import LOG, TODAY, bullets, log, sentence, token

FIGURES = ("date", "path", "added", "changed", "moved", "lost")


def rows(ws, *arguments):
    return [tuple(change[key] for key in FIGURES) for change in ws.json("log", *arguments)["changes"]]


def test_it_tells_what_was_added_corrected_moved_and_lost(ws):
    ws.commit(
        {"MEMORY.md": log("A", "B") + "- The gateway listens on port 8080\n", LOG: log("L")},
        date="2026-03-01",
    )
    ws.commit(
        {"MEMORY.md": log("A") + "- The gateway listens on port 9090\n", "memory/b.md": log("B")[6:]},
        date="2026-03-18",
    )
    ws.commit({LOG: log("M")}, date="2026-03-19")
    ws.write({LOG: None, "memory/archive/old.md": log("M")})
    assert rows(ws) == [
        (TODAY, "memory/archive/old.md", 0, 0, 6, 0),
        ("2026-03-19", LOG, 4, 1, 0, 4),
        ("2026-03-18", "MEMORY.md", 0, 1, 5, 0),
        ("2026-03-18", "memory/b.md", 0, 0, 5, 0),
    ]
    assert [row[0] for row in rows(ws, "MEMORY.md", "--since", "2026-02-01")] == ["2026-03-18", "2026-03-01"]
    assert f"{LOG}  4 added, 1 corrected, 4 lost  Section L" in ws.guardian("log").stdout


def test_a_busy_week_fits_a_screen_and_shows_no_secret(ws):
    for day in range(13, 21):
        ws.commit(
            {f"memory/2026-03-{day}-{n}.md": f"## Key {token()} {'很长' * 40}\n- x\n" for n in range(9)},
            date=f"2026-03-{day}",
        )
    said = ws.guardian("log").stdout
    assert (len(said.splitlines()) <= 24, token()[:12] in said + ws.guardian("log", "-v").stdout) == (
        True,
        False,
    )


def test_snapshots_tell_of_memory_outside_git(plain):
    plain.write({"SOUL.md": "", "MEMORY.md": log("A")}).guardian("snapshot")
    plain.write({"MEMORY.md": log("A", "B")}).guardian("snapshot")
    assert [row[1:] for row in rows(plain.write({"MEMORY.md": log("B")}))] == [
        ("MEMORY.md", 0, 0, 0, 5),
        ("MEMORY.md", 5, 0, 0, 0),
    ]


def test_search_finds_even_one_line_that_only_history_holds_and_its_command_brings_it_back(ws):
    fact = "- The spare kiln key hangs behind the boiler\n"
    ws.commit({"MEMORY.md": bullets("A", 9) + fact + "- The kiln is blue\n", LOG: "x\n"})
    ws.commit({"MEMORY.md": bullets("A", 9) + "- The kiln is blue\n"}, "Tidy\n\nGuardian-Allow: lost-content")
    (result,) = ws.json("search", "--lost", "kiln keys")["results"]
    ws.guardian(*shlex.split(result["recover"])[1:], "--yes")
    assert fact in ws.read("MEMORY.md")
    assert ws.json("search", "--lost", "kiln", sentence(("A", 0)))["results"] == []
