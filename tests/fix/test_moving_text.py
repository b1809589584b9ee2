"""`not-loaded` and `file-too-long`: what moves, where to, and what stays behind."""

import pytest
from support import bullets, fixed, found, sections, sentence

RULES = "## Standing rules\n\n- Never send mail without asking first.\n" + bullets("rules", 20)
TOPICS = [f"Glaze {name}" for name in ("celadon", "tenmoku", "shino", "oribe", "ash", "copper red", "nuka")]


def openclaw(memory, **more):
    return fixed({"SOUL.md": "# Soul\n", "MEMORY.md": memory} | more, layout="openclaw")


def test_dated_sections_go_first_and_rules_stay():
    text = (
        f"# Memory\n\n{RULES}"
        + sections(TOPICS[:3], 50)
        + sections(["Kiln repair (2026-02-01)", "Fair, 3 March 2026"], 90)
    )
    after = openclaw(text)
    assert len(after["MEMORY.md"]) <= 16_000
    assert RULES in after["MEMORY.md"]
    assert sections(["Kiln repair (2026-02-01)"], 90) in after["memory/permanent/kiln-repair.md"]
    assert "](memory/permanent/kiln-repair.md) — read" in after["MEMORY.md"]


def test_an_index_of_links_gets_second_level_indexes_and_keeps_feedback():
    kinds = {f"n{number}.md": "feedback" if number % 10 == 0 else "project" for number in range(230)}
    notes = {path: f"---\ntype: {kind}\n---\n{sentence(path)}\n" for path, kind in kinds.items()}
    after = fixed(notes | {"MEMORY.md": "".join(f"- [{path}]({path}) — about it\n" for path in kinds)})
    assert after["MEMORY.md"].count("\n") <= 160
    assert all(f"({path})" in after["MEMORY.md"] for path, kind in kinds.items() if kind == "feedback")
    assert found(after, "not-loaded", "orphan", "unindexed", "dead-link") == []


@pytest.mark.parametrize(
    "text",
    [
        bullets("flat", 420),
        "| Name | Use |\n|---|---|\n" + "".join(f"| {n} | {sentence(n)} |\n" for n in range(420)),
    ],
    ids=["list", "table"],
)
def test_a_file_without_sections_is_brought_down_too(text):
    after = openclaw(f"# Memory\n\n{text}")
    assert len(after["MEMORY.md"]) <= 16_000
    assert set(text.splitlines()) <= {line for note in after.values() for line in note.splitlines()}


def test_from_an_instruction_file_as_little_moves_as_will_do():
    user = "# User\n" + sections(["Garden"], 18) + sections(["Travel"], 40) + sections(["Books"], 8)
    after = openclaw("# Memory\n", **{"USER.md": user})
    assert [path for path in after if path.startswith("memory/")] == ["memory/permanent/garden.md"]


def test_the_hosts_own_sections_are_never_moved():
    own = "\n## Promoted From Short-Term Memory (2026-03-01)\n\n"
    own += "".join(f"<!-- openclaw-memory-promotion:{n} -->\n- {sentence(n)}\n" for n in range(60))
    assert own in openclaw("# Memory\n" + sections(TOPICS, 40) + own)["MEMORY.md"]


def test_a_relative_link_in_moved_text_still_leads_there():
    text = (
        "# Memory\n"
        + sections(TOPICS[:5], 50)
        + sections(["Trip 2026-01-05"], 100)
        + "- See [the map](memory/map.md).\n"
    )
    assert "[the map](../map.md)" in openclaw(text, **{"memory/map.md": "x\n"})["memory/permanent/trip.md"]


def test_a_long_note_becomes_a_contents_page_and_anchors_follow():
    note = "---\nname: glazes\n---\n# Glazes\n\nSee [shino](#glaze-shino).\n" + sections(TOPICS, 50)
    index = "- [Glazes](glazes.md)\n- [Ash](glazes.md#glaze-ash) and [[glazes#Glaze nuka]]\n"
    after = fixed({"MEMORY.md": index, "glazes.md": note})
    assert after["glazes.md"].startswith(
        "---\nname: glazes\n---\n# Glazes\n\nSee [shino](glazes-glaze-shino.md#glaze-shino)."
    )
    assert after["glazes-glaze-ash.md"] == "Part of [Glazes](glazes.md).\n" + sections(["Glaze ash"], 50)
    assert "(glazes-glaze-ash.md#glaze-ash) and [[glazes-glaze-nuka#Glaze nuka]]" in after["MEMORY.md"]
    assert found(after) == []


def test_a_split_keeps_line_ends_and_encoding():
    note = ("# Glazes\n" + sections(TOPICS, 50)).replace("\n", "\r\n")
    after = fixed({"MEMORY.md": "[[glazes]]\n", "glazes.md": note.encode("utf-16")})
    assert sections(["Glaze ash"], 50).replace("\n", "\r\n") in after["glazes-glaze-ash.md"]


@pytest.mark.parametrize(
    ("layout", "path", "text"),
    [
        ("cline", "memory-bank/techContext.md", sections(TOPICS, 50)),
        ("claude-code", "a.md", bullets("A", 400)),
    ],
    ids=["fixed files", "no headings"],
)
def test_what_cannot_be_split_is_left_to_a_person(layout, path, text):
    [finding] = found({path: text}, "file-too-long", layout=layout)
    assert (finding.fixable, "judgement" in finding.hint) == (False, True)


def test_the_main_files_title_stays_even_below_newer_sections():
    text = sections("ABCDEFGHIJ") + "\n# Long-term memory\n" + sections("KLMNOPQRSTU")
    assert (
        "\n# Long-term memory\n"
        in fixed({"MEMORY.md": text}, "file-too-long", layout="openclaw")["MEMORY.md"]
    )
