"""The merge of two versions of a note, on examples and against a comparison of the test's own."""

import random
from collections import Counter

import pytest
from support import sentence

from memory_guardian.merge.notes import merge, with_markers

BASE = "# Memory\n\n## Kiln\n\n- Fired on Tuesdays.\n- Tops out at 1240.\n\n## Shop\n\n- Closes at five.\n"


def merged(base, ours, theirs, path="notes.md"):
    result = merge(path, *(text.encode() for text in (base, ours, theirs)))
    return result and result.data(with_markers).decode()


def test_both_sides_additions_stay_in_an_order_that_does_not_depend_on_the_side():
    ours, theirs = BASE + "- Opens at nine.\n  - Ten in winter.\n", BASE + "- Cards only.\n"
    assert merged(BASE, ours, theirs) == BASE + "- Cards only.\n- Opens at nine.\n  - Ten in winter.\n"
    assert merged(BASE, theirs, ours) == merged(BASE, ours, theirs)


def test_an_added_line_stays_under_its_heading_when_the_other_side_adds_a_section():
    ours, theirs = BASE + "\n## Clay\n\n- From the mill.\n", BASE + "- Cards only.\n"
    assert merged(BASE, ours, theirs) == BASE + "- Cards only.\n\n## Clay\n\n- From the mill.\n"


def test_a_removed_line_does_not_come_back_beside_an_added_one():
    ours = BASE.replace("- Tops out at 1240.\n", "")
    theirs = BASE.replace("1240.\n", "1240.\n- Needs a new shelf.\n")
    assert merged(BASE, ours, theirs) == BASE.replace("Tops out at 1240", "Needs a new shelf")


def test_markers_surround_only_the_statement_that_both_sides_changed():
    ours = BASE.replace("1240.\n", "1260.\n- Needs a new shelf.\n")
    result = merged(BASE, ours, BASE.replace("1240", "1220"))
    assert "<<<<<<< ours\n- Tops out at 1260.\n=======\n- Tops out at 1220.\n>>>>>>> theirs\n" in result
    assert result.count("<<<<<<<") == 1
    assert ">>>>>>> theirs\n- Needs a new shelf.\n" in result


@pytest.mark.parametrize("field", ["Firings: {}", "Last updated: 2026-03-1{}"])
def test_a_counter_or_a_date_is_never_guessed(field):
    base, ours, theirs = (f"# Kiln\n\n{field.format(number)}\n" for number in (1, 2, 3))
    assert "<<<<<<<" in merged(base, ours, theirs)


def test_line_ends_are_kept():
    base, ours, theirs = (text.replace("\n", "\r\n") for text in (BASE, BASE + "- A.\n", BASE + "- B.\n"))
    assert merged(base, ours, theirs) == base + "- A.\r\n- B.\r\n"


def test_records_always_merge():
    assert merged("# x\na\n", "# x\na\nb\n", "# x\na\nc\n", "permanent/.reviewed") == "# x\na\nb\nc\n"


def _edited(sections, chance, tag):
    """Some lines are added, removed or reworded, and sometimes a section is added."""
    edited = {title: list(lines) for title, lines in sections.items()}
    for step in range(chance.randint(1, 5)):
        lines, action = edited[chance.choice(sorted(edited))], chance.random()
        new = f"- {sentence((tag, step))}"
        if action < 0.55 or not lines:
            lines.insert(chance.choice((len(lines), chance.randint(0, len(lines)))), new)
        elif action < 0.7:
            lines.pop(chance.randrange(len(lines)))
        elif action < 0.85:
            lines[chance.randrange(len(lines))] += f" Since {tag} {step}."
        else:
            edited.setdefault(f"## Topic {chance.randint(5, 7)}", []).append(new)
    return edited


def _text(sections):
    return "# Notes\n" + "".join(
        f"\n{title}\n" + "\n" * bool(lines) + "".join(f"{line}\n" for line in lines)
        for title, lines in sections.items()
    )


def _placed(text):
    heading, found = "", Counter()
    for line in text.splitlines():
        heading = line if line.startswith("#") else heading
        if line.startswith("- "):
            found[heading, line] += 1
    return found


def test_no_added_line_is_lost_doubled_or_misplaced_and_no_removed_line_comes_back():
    settled = 0
    for seed in range(400):
        chance = random.Random(seed)
        base = {f"## Topic {n}": [f"- {sentence((seed, n, i))}" for i in range(3)] for n in range(3)}
        texts = [_text(one) for one in (base, _edited(base, chance, "a"), _edited(base, chance, "b"))]
        if (result := merged(*texts)) is None:
            continue
        old, ours, theirs, now = map(_placed, (*texts, result))
        assert all(now[line] == 1 for line in (ours | theirs) - old), seed
        assert all(now[line] == 1 for line in ours & theirs), seed
        assert now.keys() <= (ours | theirs).keys(), seed
        if "<<<<<<<" not in result:
            settled += 1
            assert not now.keys() & (old - (ours & theirs)).keys(), seed
            assert result == merged(texts[0], texts[2], texts[1]), seed
    assert settled > 300


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (
            "Allowed:\n- ls\n\nForbidden:\n- rm\n",
            "Allowed:\n- ls\n",
            "Allowed:\n- ls\n\nForbidden:\n- rm\n- dd\n",
        ),
        ("- a\n", "- a\n\n<details>\n\n- x\n\n</details>\n", "- a\n\n<details open>\n\n- y\n\n</details>\n"),
        ("|a|b|\n|-|-|\n|1|2|\n", "|a|c|b|\n|-|-|-|\n|1|9|2|\n", "|a|b|\n|-|-|\n|1|2|\n|3|4|\n"),
        ("- a\n", "- a\n- tea[^1]\n\n[^1]: from Ann\n", "- a\n- rum[^1]\n\n[^1]: from Bob\n"),
    ],
    ids=["a label is removed", "two elements", "a new column", "one footnote twice"],
)
def test_a_merge_that_would_change_what_a_line_means_is_left_to_a_person(base, ours, theirs):
    result = merge("notes.md", base.encode(), ours.encode(), theirs.encode())
    assert result is None or result.disputes
