import pytest
from support import log

NEW = "---\ndescription: What is new\n---\n# New one\n"


@pytest.mark.parametrize(
    ("entry", "added"),
    [
        ("- [A](a.md) — about a", "- [New one](new.md) — What is new"),
        ("* [a.md](a.md): about a", "* [new.md](new.md): What is new"),
        ("- [[a]] - about a", "- [[new]] - What is new"),
        ("1. `a.md` — about a", "2. `new.md` — What is new"),
        ("| Note | About |\r\n|---|---|\r\n| [A](a.md) | about a |", "| [New one](new.md) | What is new |"),
    ],
)
def test_one_line_is_added_in_the_indexs_style_and_every_other_byte_stays(plain, entry, added):
    head, tail = (
        b"\xef\xbb\xbf# Index\r\n\r\nA caf\xe9 fact.  \r\n\r\n" + entry.encode() + b"\r\n",
        b"\r\n## More\r\nNo last newline",
    )
    plain.write({"MEMORY.md": head + tail, "a.md": "a\n", "new.md": NEW})
    for _ in range(2):
        plain.guardian("reindex", "--yes")
        assert (plain / "MEMORY.md").read_bytes() == head + added.encode() + b"\r\n" + tail


def test_moved_notes_are_re_pointed_and_dead_entries_dropped(ws):
    index = "- [A](a.md#top) — mine\n- [B](b.md) — mine\n- [C](c.md) — gone\n\nProse about [D](d.md) stays.\n"
    ws.commit({"MEMORY.md": index, "a.md": log("A"), "b.md": log("B")})
    ws.commit({"a.md": None, "sub/a.md": log("A"), "b.md": None, "my b.md": log("B", "more")})
    assert "MEMORY.md:5" in ws.guardian("reindex", "--yes").stdout
    assert (
        ws.read("MEMORY.md")
        == "- [A](sub/a.md#top) — mine\n- [B](my%20b.md) — mine\n\nProse about [D](d.md) stays.\n"
    )


def test_a_missing_index_is_made_only_where_one_is_wanted(plain):
    plain.write({"memory/permanent/a (1).md": "# Odd [title]\n\nSee [this](x.md) | now.\n"}).guardian(
        "reindex", "--yes"
    )
    assert [(f.rule, f.path) for f in plain.findings()] == [("dead-link", "memory/permanent/a (1).md")]
    plain.write({"MEMORY.md": None, "memory/2026-03-19.md": ""})
    assert "has no index" in plain.guardian("reindex", "--yes").stdout


def test_it_warns_before_passing_the_cap(plain):
    plain.write({"MEMORY.md": "- x\n" * 200, "a.md": NEW})
    assert "would not be loaded" in plain.guardian("reindex", "--dry-run").stdout


def test_a_reference_style_link_is_mended_in_its_definition(plain):
    plain.write({"MEMORY.md": "- [A][a] — mine\n\n[a]: a.md\n", "sub/a.md": "a\n"}).guardian(
        "reindex", "--yes"
    )
    assert plain.read("MEMORY.md") == "- [A][a] — mine\n\n[a]: sub/a.md\n"


@pytest.mark.parametrize("rest", ["mine\nand a second line", "A whole paragraph. " * 20])
def test_a_dead_entry_that_holds_more_is_left_to_its_owner(ws, rest):
    ws.commit({"MEMORY.md": (index := f"- [A](a%00b.md) — {rest}\n")})
    assert "Fix it by hand" in ws.guardian("reindex", "--yes").stdout
    assert ws.read("MEMORY.md") == index


def test_commit_takes_a_newly_listed_note_along_and_nothing_of_an_ignored_one(ws):
    ws.commit({"MEMORY.md": "- [A](a.md) — mine\n", "a.md": "a\n", ".gitignore": "private.md\n"})
    ws.guardian("hook", "install")
    ws.write({"new.md": NEW, "private.md": "# Diagnosis\n\nVery personal.\n"}).guardian(
        "reindex", "-y", "--commit"
    )
    assert ws.git("show", "--format=", "--name-only").split() == ["MEMORY.md", "new.md"]
    assert ws.read("MEMORY.md").endswith("- [private](private.md)\n")


def test_an_index_that_is_an_instruction_file_is_left_alone(plain):
    plain.write({"MEMORY.md": "x\n", "CLAUDE.md": "x\n", ".guardian.yaml": "paths: {index: CLAUDE.md}\n"})
    assert "left alone" in plain.guardian("reindex", "--yes").stdout
