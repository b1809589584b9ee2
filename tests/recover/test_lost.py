import pytest
from support import LOG, TODAY, bullets, log, sentence, token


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
    assert ws.read("a.md").startswith(
        "---\nname: deploy\n---\n\n# Log\n\n- Now blue-green.\n\n## Section A\n"
    )


@pytest.mark.parametrize(("lines", "day", "cause"), [(150, TODAY, "cap"), (30, "2026-01-05", "long ago")])
def test_text_that_would_pass_the_cap_or_went_long_ago_goes_beside_the_note(ws, lines, day, cause):
    ws.commit({"MEMORY.md": log("A", each=lines), "a.md": "a\n"}, date="2026-01-01")
    ws.commit({"MEMORY.md": log("B", each=100)}, date=day)
    assert cause in ws.guardian("recover", "--lost", "--yes").stdout
    assert ("Section A" in ws.read("MEMORY.md"), "(memory-restored.md)" in ws.read("MEMORY.md")) == (
        False,
        True,
    )
    assert all(text in ws.read("memory-restored.md") for text in (day, bullets("A", lines)))
    assert "Nothing is missing" in ws.guardian("recover").stdout


def test_an_overwritten_file_at_its_cap_gets_its_text_back_in_place(ws):
    ws.commit({"MEMORY.md": "# M\n\n## Rules\n\n" + bullets("r", 195)})
    said = ws.write({"MEMORY.md": "# M\n\n" + bullets("n", 3)}).guardian("recover", "--lost", "--yes").stdout
    assert bullets("r", 195) in ws.read("MEMORY.md")
    assert "over the host's cap. To make room: guardian fix" in said


def test_a_list_comes_back_without_holes_and_marked_whatever_stands_in_a_log(ws):
    rules = "".join(f"{n}. {sentence(n)}\n" for n in range(1, 5)) + "\n```\nkiln --start --quiet\n```\n"
    ws.commit(
        {
            "MEMORY.md": f"# M\n\n## Rules\n\n{rules}",
            LOG: f"- {sentence(2)}\n\n```\nkiln --start --quiet\n```\n",
        }
    )
    ws.write({"MEMORY.md": "# M\n\n## Today\n\n- Rain\n"}).guardian("recover", "--lost", "--yes")
    mark = f"*Restored: this section, lost on {TODAY}.*"
    assert ws.read("MEMORY.md") == f"# M\n\n## Rules\n\n{mark}\n\n{rules}\n## Today\n\n- Rain\n"


def test_an_overwritten_log_gets_back_even_the_lines_that_the_new_entries_repeat(ws):
    def entry(hour):
        return (
            f"\n## {hour}:00\n\n- Checked the inbox, and it was empty again\n{bullets(hour, 3)}- Status: "
            "fine\n"
        )

    ws.commit({LOG: "# Day\n" + entry(8) + entry(9)})
    ws.write({LOG: "# Day\n" + entry(10)}).guardian("recover", "--lost", "--yes")
    assert ws.read(LOG) == "# Day\n" + entry(8) + entry(9) + entry(10)


def test_an_instruction_file_comes_back_by_name_and_no_line_is_dropped_as_a_stub(ws):
    ws.commit({LOG: log("A"), "SOUL.md": bullets("S", 12)})
    ws.write({"SOUL.md": bullets("S", 7) + "[... the other notes stay as they were ...]\n"})
    ws.guardian("recover", "--to", "HEAD", "--yes")
    assert "other notes" in ws.read("SOUL.md")
    ws.guardian("recover", "--lost", "--yes", "SOUL.md")
    assert set(bullets("S", 12).splitlines()) < set(ws.read("SOUL.md").splitlines())
    assert "other notes" in ws.read("SOUL.md")
    ws.write({"SOUL.md": ""}).guardian("recover", "--to", "HEAD", "--yes", "SOUL.md")
    assert ws.read("SOUL.md") == bullets("S", 12)


def test_a_blanked_field_gets_its_value_again(ws):
    note = f"---\nname: kiln\ndescription: Firing times\n---\n{bullets('A', 9)}"
    ws.commit({LOG: "x\n", "memory/a.md": note})
    ws.write({"memory/a.md": note.replace(" Firing times", "")}).guardian("recover", "--lost", "--yes")
    assert ws.read("memory/a.md") == note


def test_dates_name_states(ws):
    for day, sections in (("2026-03-10", "A"), ("2026-03-12", "B"), ("2026-03-19", "C"), (TODAY, "D")):
        ws.commit({LOG: log(sections)}, date=day)
    assert [event["date"] for event in ws.json("recover", "--since", "yesterday")["events"]] == [
        TODAY,
        "2026-03-19",
    ]
    assert "sets aside 5 lines" in ws.guardian("recover").stdout
    ws.guardian("recover", "--to", "2026-03-12", "--yes")
    assert ws.read(LOG) == log("B")
    assert "on or before 2026-01-01" in ws.guardian("recover", "--to", "2026-01-01", code=2).stderr


def test_one_loss_is_picked_out_and_another_accepted_until_that_is_undone(ws):
    ws.commit({LOG: log("A")})
    first = ws.commit({LOG: log("B")})
    ws.commit({LOG: log("C")})
    ws.guardian("recover", "--lost", "--only", first[:8], "--yes")
    assert (ws.read(LOG), "Still missing: 4 lines" in ws.guardian("status").stdout) == (log("A", "C"), True)
    ws.guardian("recover", "--accept", "--yes")
    assert (ws.read(LOG), ws.json("status")["missing"]) == (log("A", "C"), [])
    ws.guardian("undo", "--yes")
    assert "Still missing" in ws.guardian("recover").stdout


def test_an_accepted_loss_passes_the_hook(ws):
    ws.commit({LOG: log("A")})
    ws.guardian("hook", "install")
    ws.stage({LOG: log("B")}).guardian("recover", "--accept", "--yes")
    ws.try_commit()
    assert "Guardian-Allow: lost-content" in ws.git("log", "-1")


def test_the_reflog_has_what_a_forced_update_took(ws):
    ws.commit({LOG: log("A")})
    ws.commit({LOG: log("A", "B")})
    good = ws.commit({LOG: log("A", "B", "C")})
    ws.git("reset", "-q", "--hard", "HEAD~2")
    assert ws.json("recover")["last_good"] == good
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read(LOG) == log(*"ABC")


def test_a_mistyped_path_is_not_reported_as_whole(ws):
    ws.commit({LOG: log("A")})
    assert "never had" in ws.guardian("recover", "memory/nosuch.md", code=2).stderr


def test_a_secret_that_the_agent_wrote_since_is_not_committed_with_the_repair(ws):
    ws.commit({LOG: log("A")})
    before = ws.write({LOG: f"- Key {token()}\n"}).state()
    assert "would hold a credential" in ws.guardian("recover", "--lost", "--yes", "--commit", code=2).stderr
    assert ws.state() == before


def test_an_overwritten_log_gets_back_even_a_section_that_the_same_commit_wrote_elsewhere(ws):
    ws.commit({"MEMORY.md": "# M\n", LOG: log("A", "B", "C")})
    ws.commit({LOG: log("D"), "reports/today.md": bullets("B", 4)})
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read(LOG) == log("A", "B", "C", "D")


def test_a_line_that_several_records_share_comes_back_to_each(ws):
    def person(name):
        return f"## {name}\n- Access: admin\n- Allergic to nuts\n{bullets(name, 2)}\n"

    ws.commit({"memory/permanent/people.md": "# People\n\n" + person("Ann") + person("Bob") + person("Cy")})
    ws.commit({"memory/permanent/people.md": "# People\n\n" + person("Dee")})
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read("memory/permanent/people.md").count("Access: admin") == 4


def test_text_that_git_stashed_or_reset_is_not_the_next_thing_to_bring_back(ws):
    ws.commit({LOG: log("A")})
    ws.commit({LOG: log("A", "B")})
    ws.git("reset", "-q", "--hard", "HEAD~1")
    ws.write({LOG: log("A", "C")})
    ws.guardian("snapshot")
    ws.git("stash")
    assert "Still missing" not in ws.guardian().stdout
    assert [event["missing_lines"] for event in ws.json("recover")["events"]] == [5]
