import pytest
from support import bullets

NOTE = (
    "---\nname: the-name\ntitle: The Title\npermalink: p/the-permalink\naliases: [Other Name]\n---\nText.\n"
)
INDEX = ".claude/memory/MEMORY.md"


@pytest.mark.parametrize(
    "reference",
    [
        "[a](sub/my-note.md)",
        "[a](./sub/my-note.md#part)",
        "[a](sub/my%2Dnote.md)",
        "[a][r]\n\n[r]: sub/my-note.md",
        "[a](sub/my-note)",
        *("[[my-note]]", "[[my-note#part|shown]]", "[[My Note]]", "[[the-name]]", "[[The Title]]"),
        *("[[p/the-permalink]]", "[[Other Name]]"),
        *(
            "See sub/my-note.md.",
            "*my-note.md*",
            "_my-note.md_",
            "`.claude/memory/sub/my-note.md`",
            "`my-note`",
        ),
        *("`my-*`", "`sub/*.md`", "`sub/`", "the sub/ folder", "@sub/my-note.md", "`mem:sub/my-note`"),
    ],
)
def test_every_kind_of_reference_reaches_its_note(plain, reference):
    assert plain.write({INDEX: f"- {reference}\n", ".claude/memory/sub/my-note.md": NOTE}).findings() == []


@pytest.mark.parametrize(
    "mention", ["not-my-note.md", "my-note.md.bak", "`my-note-2`", "my note", "All is in `.claude/memory/`"]
)
def test_a_substring_is_no_reference(plain, mention):
    plain.write({INDEX: f"About {mention}\n", ".claude/memory/my-note.md": "Text.\n"})
    assert [finding.rule for finding in plain.findings()] == ["orphan"]


def test_an_unlisted_note_and_a_dead_entry_are_two_findings(plain):
    plain.write({"MEMORY.md": "- [A](a.md)\n- [C](c.md)\n", "a.md": "a\n", "b.md": "b\n"})
    found = [(f.rule, f.severity, f.path, f.line) for f in plain.findings()]
    assert found == [("dead-link", "error", "MEMORY.md", 2), ("orphan", "warning", "b.md", None)]


def test_references_are_followed_through_notes_and_from_instruction_files(plain):
    notes = {"a.md": "[[b]]\n", "b.md": "b\n", "c.md": "c\n", "island.md": "[[shore]]\n", "shore.md": "s\n"}
    plain.write({"MEMORY.md": "- [A](a.md)\n", "CLAUDE.md": "Read @c.md\n", **notes})
    assert [(f.rule, f.path) for f in plain.findings()] == [
        ("orphan", "island.md"),
        ("unindexed", "shore.md"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "```\n[a](gone.md)\n```",
        "Write `[a](gone.md)` or `[[gone]]`",
        "- `memory/YYYY-MM-DD.md`: the daily log",
        "- [a](memory/<name>.md) and [b]({topic}.md)",
        "The project's NOTES.md and setup.md were tidied",
        "- `memory/*.md`",
        "[a](https://example.com/gone.md) [b](#part) [c](tool.py)",
        "<!-- [a](gone.md) -->",
        "Test with [[ -f x ]]",
    ],
)
def test_examples_placeholders_and_loose_mentions_are_not_dead(plain, text):
    assert plain.write({"MEMORY.md": text + "\n", "memory/permanent/.keep": ""}).findings() == []


@pytest.mark.parametrize(
    "entry",
    [
        "[a](gone.md)",
        "[[gone]]",
        "`gone.md`: about",
        "memory/permanent/gone.md",
        "@gone.md",
        "[a](is gone.md)",
    ],
)
def test_dead_entries_of_each_style(plain, entry):
    assert plain.write({"MEMORY.md": f"# Index\n- {entry}\n", "memory/permanent/.keep": ""}).places() == [
        ("MEMORY.md", 2)
    ]


def test_a_dead_link_names_the_likely_new_place_and_warns_outside_the_index(plain):
    plain.write({".serena/memories/a.md": "[b](b.md) `mem:gone`\n", ".serena/memories/sub/b.md": "b\n"})
    moved, gone = plain.findings()
    assert (moved.severity, moved.related[0].path) == ("warning", ".serena/memories/sub/b.md")
    assert "gone" in gone.message


def test_sessions_archive_and_generated_files_are_never_orphans(plain):
    paths = [
        "memory/2026-03-19.md",
        "memory/archive/old.md",
        "memory/dreaming/rem/2026-01-01.md",
        "memory/topic.md",
    ]
    assert plain.write(dict.fromkeys(paths, "Text.\n")).places() == [("memory/topic.md", None)]


def test_a_maenifold_wikilink_names_a_concept(plain):
    assert plain.write({"memory/thinking/.keep": "", "memory/a.md": "About [[caching]].\n"}).findings() == []


@pytest.mark.parametrize(
    "line",
    [
        "- 部署流程详见ship-it.md",
        "- 手順はship-it.mdを参照",
        "![[ship-it#Steps]]",
        "- ship-it: how we deploy",
    ],
)
def test_unspaced_text_embeds_and_bare_stems_refer_too(plain, line):
    assert plain.write({"MEMORY.md": f"{line}\n", "ship-it.md": "x\n"}).findings() == []


def test_a_name_after_its_label_is_an_entry_only_in_an_index_written_that_way(plain):
    plain.write({"MEMORY.md": "- [A](a.md)\n- Billing: `billing.md`\n", "a.md": "a\n"})
    assert plain.findings() == []
    plain.write({"MEMORY.md": "- Alpha: `a.md`\n- Billing: `billing.md`\n"})
    assert plain.places("dead-link") == [("MEMORY.md", 2)]


def test_the_report_says_when_git_cannot_tell_which_files_went(ws):
    first = ws.commit({"MEMORY.md": "- The engine is in src/old.py.\n", "src/old.py": bullets("code", 9)})
    ws.commit({"src/old.py": None, "src/new.py": bullets("code", 10)})
    blob = ws.git("rev-parse", f"{first}:src/old.py")
    (ws / f".git/objects/{blob[:2]}/{blob[2:]}").unlink()
    assert "were not checked" in ws.json("check")["notices"][0]
