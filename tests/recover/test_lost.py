import pytest
from support import LOG, bullets, log, sentence, token


def test_the_scan_changes_nothing_and_names_the_last_good_state(ws):
    good = ws.commit({LOG: bullets("A", 10)})
    bad = ws.commit({LOG: ""}, "Unrelated work")
    ws.commit({"a.py": ""})
    ws.commit({"b.py": ""})
    before, report = ws.state(), ws.json("recover")
    (event,) = report["events"]
    assert report["last_good"] == good
    assert [event[key] for key in ("rev", "subject", "path", "lost_lines", "still_missing")] == [
        bad,
        "Unrelated work",
        LOG,
        10,
        True,
    ]
    assert f"guardian recover --to {good[:12]}" in ws.guardian("recover").stdout
    assert ws.state() == before


def test_lost_text_comes_back_in_order_after_a_rename_and_only_once(ws):
    ws.commit({LOG: log("A", "B")})
    ws.commit({LOG: log("C")})
    ws.commit({LOG: log("D")})
    ws.commit({LOG: None, "memory/archive/renamed.md": log("D", "E")})
    ws.write({"memory/archive/renamed.md": log("D", "E", "F"), "SOUL.md": "", "MEMORY.md": ""})
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read("memory/archive/renamed.md") == log(*"ABCDEF")
    assert "Nothing to change" in ws.guardian("recover", "--lost").stdout
    assert [event["still_missing"] for event in ws.json("recover")["events"]] == [False, False]


ROWS = [f"| {sentence(n)} | {n} |\n" for n in range(6)]
HEAD = "# T\n\n| What | N |\n|---|---|\n"
FENCE = "".join(f"{sentence(n)}\n" for n in range(5))


@pytest.mark.parametrize(
    ("old", "new", "merged"),
    [
        (log(*"ABCD"), log("B", "X"), log(*"ABCDX")),
        (bullets("A", 9), bullets("A", 1) + bullets("X", 1), bullets("A", 9) + bullets("X", 1)),
        (HEAD + "".join(ROWS), HEAD + ROWS[4], HEAD + "".join(ROWS)),
        (f"# T\n\n```\n{FENCE}```\n", "# T\n\nNew.\n", f"# T\n\n```\n{FENCE}```\n\nNew.\n"),
        (
            f"# One\n\n{bullets('A', 4)}",
            "---\na: 1\n---\n# Two\n\nNew.\n",
            f"---\na: 1\n---\n\n# One\n\n{bullets('A', 4)}\n# Two\n\nNew.\n",
        ),
        (log("A", "B"), log("X").replace("\n", "\r\n"), log(*"ABX").replace("\n", "\r\n")),
        ("---\nname: a\n---\n" + log("A"), None, "---\nname: a\n---\n" + log("A")),
        (log("A"), bytes(range(256)) * 9, log("A")),
    ],
    ids=["sections", "list", "table", "fence", "retitled", "crlf", "deleted", "junk"],
)
def test_the_merge_keeps_the_notes_shape(ws, old, new, merged):
    ws.commit({LOG: old})
    ws.write({LOG: new}).guardian("recover", "--lost", "--yes")
    assert ws.read(LOG) == merged


def test_no_secret_moved_text_or_allowed_loss_comes_back(ws):
    ws.commit({LOG: log("A", "B", "M") + f"- Key {token()}\n", "memory/a.md": log("Z")})
    ws.commit({LOG: log("X"), "memory/moved.md": log("M")})
    ws.commit({"memory/a.md": ""}, "Tidy\n\nGuardian-Allow: lost-content")
    ws.guardian("recover", "--lost", "--yes")
    assert (ws.read(LOG), ws.read("memory/a.md")) == (log(*"ABX"), "")


def test_since_and_paths_narrow_it(ws):
    ws.commit({LOG: log("A"), "memory/b.md": log("B"), "memory/c.md": log("C")})
    since = ws.commit({LOG: ""})
    ws.commit({"memory/b.md": "", "memory/c.md": ""})
    ws.guardian("recover", "--lost", "--yes", "--since", since, "2026-03-19.md", "b.md", cwd="memory")
    assert [ws.read(path) for path in (LOG, "memory/b.md", "memory/c.md")] == ["", log("B"), ""]
    assert "not part of this memory" in ws.guardian("recover", "../elsewhere.md", code=2).stderr


def test_text_that_a_merge_discarded_is_found(ws):
    ws.commit({LOG: log("A")})
    ws.git("checkout", "-qb", "side")
    ws.commit({LOG: log("A", "B", "C")})
    ws.git("checkout", "-q", "main")
    ws.commit({"a.py": ""})
    ws.git("merge", "-q", "-s", "ours", "side", "-m", "Merge")
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read(LOG) == log(*"ABC")


def test_memory_deleted_whole_is_still_found(ws):
    ws.commit({LOG: log("A"), "a.py": ""})
    ws.git("rm", "-rq", "memory")
    ws.commit({})
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read(LOG) == log("A")


def test_corruption_is_listed(ws):
    good = ws.commit({LOG: log("A")})
    ws.commit({LOG: log("A") + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n"})
    report = ws.json("recover")
    assert (report["last_good"], [event["how"] for event in report["events"]]) == (good, ["corrupted"])


def test_after_an_undo_it_can_be_brought_back_again(ws):
    ws.commit({LOG: log("A")})
    ws.commit({LOG: log("B")})
    for command in ("recover --lost", "undo", "recover --lost"):
        ws.guardian(*command.split(), "--yes")
    assert ws.read(LOG) == log("A", "B")


@pytest.mark.parametrize(
    ("options", "stdin", "code"), [(["--dry-run"], "", 0), ([], "n\n", 2), ([], "\n", 2), ([], "", 2)]
)
def test_nothing_is_written_without_a_yes(ws, options, stdin, code):
    ws.commit({LOG: log("A")})
    before = ws.write({LOG: ""}).state()
    assert sentence(("A", 0)) in ws.guardian("recover", "--lost", *options, stdin=stdin, code=code).stdout
    assert ws.state() == before
    assert not (ws / ".git/guardian").exists()


def test_a_private_note_comes_back_private_and_a_false_alarm_unchanged(plain):
    text = f"{log('A')}- Sample {token()} <!-- guardian-ignore: secret -->\n"
    plain.write({"SOUL.md": "", "MEMORY.md": "", LOG: text})
    (plain / LOG).chmod(0o600)
    before = plain.files()
    plain.guardian("snapshot")
    plain.write({LOG: None}).guardian("recover", "--lost", "--yes")
    assert plain.files() == before


def test_lost_frontmatter_comes_back_with_the_text(ws):
    old = f"---\nname: deploy\n---\n\n{log('A')}"
    ws.commit({"MEMORY.md": "- [A](a.md)\n", "a.md": old})
    ws.write({"a.md": "- Now blue-green.\n"}).guardian("recover", "--lost", "--yes")
    assert ws.read("a.md") == old.replace("# Log\n", "# Log\n\n- Now blue-green.\n")


def test_an_index_is_taken_past_its_cap_only_when_named(ws):
    ws.commit({"MEMORY.md": log("A", each=150), "a.md": "a\n"})
    ws.commit({"MEMORY.md": (short := log("B", each=100))})
    assert "add its name" in ws.guardian("recover", "--lost", "--yes").stdout
    assert ws.read("MEMORY.md") == short
    ws.guardian("recover", "--lost", "--yes", "MEMORY.md")
    assert "Section A" in ws.read("MEMORY.md")


def test_a_mistyped_path_is_not_reported_as_whole(ws):
    ws.commit({LOG: log("A")})
    assert "never had" in ws.guardian("recover", "memory/nosuch.md", code=2).stderr
