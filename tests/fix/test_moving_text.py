"""`not-loaded` and `file-too-long`: what moves, where to, and what stays behind."""

import re
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bullets, fixed, found, sections, sentence

RULES = "## Standing rules\n\n- Never send mail without asking first.\n" + bullets("rules", 20)
TOPICS = [f"Glaze {name}" for name in ("celadon", "tenmoku", "shino", "oribe", "ash", "copper red", "nuka")]
FEBRUARY = [f"February {day} Summary" for day in range(1, 20)]
SMALL = "host:\n  chars: 4000\n"


def openclaw(memory, config="", selected=False, **more):
    files = {"SOUL.md": "# Soul\n", "MEMORY.md": memory} | more
    return fixed(files, layout="openclaw", config=config, selected=selected)


def parts(after):
    return {path: text for path, text in after.items() if "Part of [" in text}


def pointers(text):
    return re.findall(r"(?m)^- More in .*\n", text)


@pytest.mark.parametrize("order", [FEBRUARY, FEBRUARY[::-1]], ids=["oldest first", "newest first"])
def test_the_oldest_records_go_to_one_note_for_the_month_behind_a_pointer_with_their_range(order):
    after = openclaw(f"# Memory\n\n{RULES}" + sections(order, 19))
    [(path, month)] = parts(after).items()
    assert path == "memory/permanent/memory-2026-02.md"
    assert sections(FEBRUARY[:1], 19) in month
    assert RULES in after["MEMORY.md"]
    assert sections(FEBRUARY[-1:], 19) in after["MEMORY.md"]
    [pointer] = pointers(after["MEMORY.md"])
    assert re.search(rf"\({path}\): 2026-02-01 to 2026-02-0\d", pointer)
    assert 17_000 < len(after["MEMORY.md"]) < 18_000


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 700), st.integers(1, 40)), min_size=12, max_size=60))
def test_any_file_keeps_its_facts_loaded_and_gets_few_notes_and_no_line_twice(shape):
    text = "# Memory\n" + "".join(
        sections([f"{sentence(n)[:6]} {date(2026, 3, 1) - timedelta(age) if age % 3 else ''}"], lines)
        for n, (age, lines) in enumerate(shape)
    )
    after = fixed({"MEMORY.md": text}, "not-loaded", layout="openclaw", config="host:\n  chars: 8000\n")
    loaded, pointing = after["MEMORY.md"], "".join(pointers(after["MEMORY.md"]))
    facts = [line for note in after.values() for line in note.splitlines() if re.match(r"- \w+ \w{6}", line)]
    assert sorted(facts) == sorted(re.findall(r"(?m)^- .*", text))
    assert len(loaded) - len(pointing) >= min(len(text), 6_000)
    assert len(pointing) <= len(loaded) / 10
    assert len(parts(after)) <= 1 + (len(text) - len(loaded) + len(pointing)) // 6_000


@pytest.mark.parametrize("indent", [" ", ""], ids=["indented too little to nest", "not indented"])
def test_an_item_and_the_steps_that_it_introduces_are_not_parted(indent):
    steps = f"- {sentence(1)} Steps:\n{indent}1. Never skip the test tile.\n{indent}2. {sentence(2)}\n"
    after = openclaw(f"# Memory\n\n## Firing\n\n{steps}{bullets('f', 90)}", SMALL)
    assert parts(after)
    assert steps in after["MEMORY.md"]


def test_a_long_list_moves_before_the_short_sections_above_it():
    top = "# Memory\n" + sections(["Studio", "Suppliers"], 4)
    after = openclaw(top + sections(["Price quotes"], 90), SMALL)
    assert parts(after)
    assert sections(["Studio", "Suppliers"], 4) in after["MEMORY.md"]


def test_later_records_join_the_months_note_and_its_pointer_follows():
    first = openclaw("# Memory\n" + sections(FEBRUARY[:9], 8), SMALL)
    after = openclaw(first.pop("MEMORY.md") + sections(FEBRUARY[9:15], 8), SMALL, **first)
    assert len(parts(after)) == 1
    [pointer] = pointers(after["MEMORY.md"])
    assert "2026-02-01 to 2026-02-0" in pointer
    assert pointer not in pointers(openclaw("# Memory\n" + sections(FEBRUARY[:9], 8), SMALL)["MEMORY.md"])


def test_pointers_that_outgrow_a_tenth_of_the_file_move_behind_one():
    files = {"MEMORY.md": "# Memory\n"}
    for month in range(1, 13):
        new = sections([f"Kiln firing 2025-{month:02}-{day:02}" for day in (1, 8, 15, 22)], 10)
        files = openclaw(files.pop("MEMORY.md") + new, SMALL, **files)
    assert len("".join(pointers(files["MEMORY.md"]))) <= len(files["MEMORY.md"]) / 10
    assert found(files, "orphan", "dead-link", layout="openclaw") == []
    assert "2025-01-01 to " in files["MEMORY.md"]


def test_a_correction_and_what_is_marked_stay():
    staying = [
        "- `OldStore` is deleted.\n",
        "- The gate code is on the wall. <!-- guardian-keep -->\n",
        f"## Trip 2025-01-02\n<!-- guardian-keep -->\n\n{bullets('trip', 3)}",
    ]
    text = "# M\n\n## Design\n\n- Orders live in `OldStore`."
    text += f"\n\n## 2025-01-01\n\n- Rain.\n{''.join(staying[:2])}"
    after = openclaw(f"{text}\n{staying[2]}" + sections(FEBRUARY, 20))["MEMORY.md"]
    assert [lines for lines in staying if lines not in after] == []
    assert "- Rain" not in after


def test_nothing_leaves_a_file_that_is_loaded_whole_unless_the_rule_is_selected():
    user = {"USER.md": "# User\n" + sections(["Garden", "Travel", "Books"], 21)}
    assert 3_600 < len(user["USER.md"]) < 4_000
    assert openclaw("# Memory\n", **user)["USER.md"] == user["USER.md"]
    assert len(openclaw("# Memory\n", selected=True, **user)["USER.md"]) < 3_600
    whole = {"MEMORY.md": "# M\n" + sections(TOPICS, 60)}
    assert fixed(whole, layout="gemini") == whole


def test_where_rules_alone_are_cut_the_error_has_a_command_that_moves_some():
    files = {"MEMORY.md": "# M\n\n## Rules\n\n" + bullets("rule", 400)}
    [finding] = found(files, "not-loaded", layout="openclaw")
    assert finding.remedy.arguments == ("fix", "--select", "not-loaded")
    assert fixed(files, layout="openclaw") == files
    assert (
        found(fixed(files, "not-loaded", layout="openclaw", selected=True), "not-loaded", layout="openclaw")
        == []
    )


def test_text_goes_to_the_owners_note_on_its_subject():
    after = openclaw(
        "# M\n" + sections(["Kilns", "Shop"], 40), SMALL, **{"memory/kiln.md": "# Kiln\n\n- Old.\n"}
    )
    assert bullets("Kilns", 10) in after["memory/kiln.md"]
    assert parts(after) == {}


def test_an_index_of_links_gets_second_level_indexes_and_keeps_feedback():
    kinds = {f"n{number}.md": "feedback" if number % 10 == 0 else "project" for number in range(230)}
    notes = {path: f"---\ntype: {kind}\n---\n{sentence(path)}\n" for path, kind in kinds.items()}
    after = fixed(notes | {"MEMORY.md": "".join(f"- [{path}]({path}) — about it\n" for path in kinds)})
    assert 170 < after["MEMORY.md"].count("\n") < 180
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
    assert len(after["MEMORY.md"]) < 18_000
    assert text.splitlines()[-1] in after["MEMORY.md"]
    assert set(text.splitlines()) <= {line for note in after.values() for line in note.splitlines()}


def test_the_hosts_own_sections_are_never_moved():
    own = "\n## Promoted From Short-Term Memory (2026-03-01)\n\n"
    own += "".join(f"<!-- openclaw-memory-promotion:{n} -->\n- {sentence(n)}\n" for n in range(60))
    assert own in openclaw("# Memory\n" + sections(TOPICS, 40) + own)["MEMORY.md"]


def test_moved_text_renders_and_resolves_as_before():
    code = "```md\n[x](memory/map.md)\n```\n\nWrite `[x](memory/map.md)` there.\n"
    record = f'## Trip 2025-01-05\n\n{code}\n<img src="memory/map.md">'
    record += "\n\n@memory/map.md\n\nSee [a][m] at noon[^n].\n"
    ends = "\n[m]: memory/map.md\n[^n]: Local time.\n    Not in summer.\n"
    after = openclaw(
        f"# M\n\n- x[^n]\n\n{record}" + sections(FEBRUARY, 19) + ends, **{"memory/map.md": "x\n"}
    )
    [moved] = parts(after).values()
    expected = [code, '<img src="../map.md">', "[m]: ../map.md\n[^n]: Local time.\n    Not in summer.\n"]
    assert [text for text in expected if text not in moved] == []
    assert "@memory/map.md" in after["MEMORY.md"]
    assert after["MEMORY.md"].endswith(ends)


def test_a_long_report_becomes_about_four_parts():
    after = fixed({"MEMORY.md": "[[report]]\n", "report.md": "# R\n" + sections(map(sentence, range(60)))})
    assert len(parts(after)) == len(pointers(after["report.md"])) == 4
    assert found(after) == []


@pytest.mark.parametrize(("path", "lines"), [("a.md", 44), ("tasks-archive.md", 90)])
def test_a_note_a_little_over_the_limit_and_the_owners_archive_are_not_split_unasked(path, lines):
    files = {"MEMORY.md": f"[a]({path})\n", path: "# A\n" + sections(TOPICS, lines)}
    assert fixed(files) == files


def test_a_record_of_days_keeps_its_newest_and_its_parts_are_named_for_their_dates():
    days = [f"2026-0{month}-{day:02} AM" for month in (1, 2, 3) for day in range(1, 15)]
    after = openclaw("# M\n\n[r](memory/research.md)\n", **{"memory/research.md": "# R\n" + sections(days)})
    assert sorted(parts(after)) == ["memory/research-2026-01.md", "memory/research-2026-02.md"]
    assert sections(days[-1:]) in after["memory/research.md"]


def test_each_part_has_the_notes_warning_frontmatter_headings_and_html():
    top = "---\nname: old\nstatus: superseded\n---\n# Old\n\n> **Obsolete.**\n\nSafety\n======\n\n<details>\n"
    after = fixed(
        {"MEMORY.md": "[[old]]\n", "old.md": top + sections(["Vents", "Loads"], 200) + "\n</details>\n"}
    )
    assert sorted(parts(after)) == ["old-loads.md", "old-vents.md"]
    for text in parts(after).values():
        assert text.startswith("---\nstatus: superseded\n---\nPart of [Old](old.md).\n\n> **Obsolete.**\n")
        assert "Safety\n======\n\n<details>\n" in text
        assert text.endswith("\n\n</details>\n")


@pytest.mark.parametrize("heading", ["Aux", "Deploy"])
def test_a_new_note_has_a_name_that_any_system_can_check_out(heading):
    own = {"memory/permanent/Deploy.md": "# Old\n\nObsolete: do not use.\n"}
    after = openclaw("# M\n" + sections([heading, "Shop"], 40), SMALL, **own)
    assert list(parts(after)) == [f"memory/permanent/memory-{heading.lower()}.md"]


def test_anchors_follow_their_headings():
    note = "# Glazes\n\nSee [shino](#glaze-shino).\n" + sections(TOPICS, 52)
    after = fixed(
        {"MEMORY.md": "- [Ash](glazes.md#glaze-nuka) and [[glazes#Glaze nuka]]\n", "glazes.md": note}
    )
    first, second = parts(after)
    assert f"See [shino]({first}#glaze-shino)." in after["glazes.md"]
    assert f"({second}#glaze-nuka) and [[{second[:-3]}#Glaze nuka]]" in after["MEMORY.md"]


def test_a_split_keeps_line_ends_and_encoding():
    note = ("# Glazes\n" + sections(TOPICS, 52)).replace("\n", "\r\n")
    after = fixed({"MEMORY.md": "[[glazes]]\n", "glazes.md": note.encode("utf-16")})
    assert sections(["Glaze ash"], 52).replace("\n", "\r\n") in "".join(parts(after).values())


@pytest.mark.parametrize(
    ("layout", "path", "text"),
    [
        ("cline", "memory-bank/techContext.md", sections(TOPICS, 60)),
        ("claude-code", "a.md", bullets("A", 400)),
    ],
    ids=["fixed files", "no headings"],
)
def test_what_cannot_be_split_is_left_to_a_person(layout, path, text):
    [finding] = found({path: text}, "file-too-long", layout=layout)
    assert finding.remedy is None


def test_the_main_files_title_stays_even_below_newer_sections():
    text = sections("ABCDEFGHIJ") + "\n# Long-term memory\n" + sections("KLMNOPQRSTU")
    after = fixed({"MEMORY.md": text}, "file-too-long", layout="openclaw", selected=True)
    assert "\n# Long-term memory\n" in after["MEMORY.md"]


def test_rules_and_deadlines_stay_with_their_blocks_when_their_day_leaves():
    staying = [
        "- No deploys on Fridays.",
        "- Ask Sam before spending money.",
        "- [ ] Renew the lease by 2030-09-01",
        "- Do not run this against prod:\n\n```sh\nmake reset-db\n```",
    ]
    first = "## 2026-01-01\n\n" + bullets("first", 9) + "\n".join(staying)
    after = openclaw(f"# Memory\n\n{first}\n\n{sections(FEBRUARY, 4)}", SMALL)
    assert sentence("first0") not in after["MEMORY.md"]
    assert [text for text in staying if text not in after["MEMORY.md"]] == []


@pytest.mark.parametrize("form", ["{:02}.01.2026", "Survey {0} (January 20{0:02})"])
def test_the_oldest_go_first_however_a_heading_gives_its_date(form):
    titles = [form.format(number) for number in range(1, 20)]
    after = openclaw(f"# Memory\n\n## Company\n\n- Two kilns.\n\n{sections(titles[::-1], 4)}", SMALL)
    staying = [title for title in titles if f"## {title}" in after["MEMORY.md"]]
    assert staying == titles[-len(staying) :] != titles
    assert "Two kilns" in after["MEMORY.md"]


def test_a_section_that_reverses_the_one_before_it_is_no_repeat():
    live, test = (f"## Switch\n\n{bullets(mode, 3)}\n" for mode in ("live", "test"))
    assert found({"MEMORY.md": f"# Payments\n\n{live}{test}{live}"}, "duplicate") != []
    after = fixed({"MEMORY.md": f"# Payments\n\n{live}{test}{live}"}, "duplicate")
    assert after["MEMORY.md"].count("## Switch") == 3
