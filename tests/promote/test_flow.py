import pytest
from support import DECISION, DECISIONS, FIRST, LESSON, LESSONS, NOISE, SECOND, Workspace


def test_a_fact_is_stored_verbatim_with_its_context_and_found_through_the_index(stale):
    said = stale.guardian("promote", stdin="\n\ny\n\n").stderr
    assert all(
        text in said for text in ("1 of 2", "2 of 2", "decision > business-strategy.md", "2 other blocks")
    )
    assert stale.read(DECISIONS) == (
        f"# Decisions\n- Billing: About invoices: {DECISION} (from session_2026-01-01_work.md)\n"
        "  - Reviewed yearly\n"
    )
    assert (stale / FIRST).exists()
    assert stale.findings() == []


def test_toggle_pick_recategorise_and_edit(stale):
    stale.guardian("promote", stdin="1\nm\n2-3\n\nc 1\npre\ne 1\nMy own words\n\ny\nk\n")
    kept = "".join(path.read_text() for path in (stale / "memory/permanent").glob("*.md"))
    assert (DECISION in kept, NOISE in kept, LESSON in kept) == (False, True, False)
    assert "My own words (from" in stale.read("memory/permanent/user-system.md")


@pytest.mark.parametrize(("answers", "left"), [("s\n\n", [FIRST]), ("\nq\n", [SECOND]), ("a\n", [])])
def test_only_accepted_sessions_can_go(stale, answers, left):
    stale.guardian("promote", stdin=answers + "y\nd\n")
    assert [path for path in (FIRST, SECOND) if (stale / path).exists()] == left


@pytest.mark.parametrize("answers", ["", "\n", "a\n", "a\nn\n", "a\ny\n", "what\n"])
def test_declining_or_running_out_of_answers_writes_nothing(stale, answers):
    before = stale.state()
    stale.guardian("promote", "--delete", stdin=answers, code=2)
    assert stale.state() == before


def test_a_kept_session_is_not_offered_again_until_it_changes_but_can_still_go(stale):
    stale.guardian("promote", "--yes")
    assert (stale / FIRST).exists()
    assert stale.json("promote")["sessions"] == []
    stale.write({SECOND: stale.read(SECOND) + "- More\n"})
    (session,) = stale.json("promote")["sessions"]
    assert not any(candidate["keep"] for candidate in session["candidates"])
    stale.guardian("promote", "--yes", "--archive")
    assert stale.read(LESSONS).count(LESSON) == 1
    assert len(list((stale / "memory/archive").iterdir())) == 2


@pytest.mark.parametrize("fate", ["--delete", "--archive"])
def test_undo_reverses_the_run_and_its_commit_passes_the_hook(stale, fate):
    stale.commit({FIRST: stale.read(FIRST) + "- Ran it\n- Tried again\n- Posted a status\n- Replied\n"})
    stale.guardian("hook", "install")
    before = stale.state()
    stale.guardian("promote", "--yes", fate)
    stale.guardian("undo", "--yes")
    assert (stale.state(), (stale / "memory/permanent").exists()) == (before, False)
    stale.guardian("promote", "--yes", fate)
    assert stale.findings() == []
    assert stale.stage({}).try_commit().said == ""
    assert stale.json("check", "--base", "HEAD~1")["findings"] == stale.json("recover")["events"] == []


def test_a_reviewed_session_may_be_removed_by_hand_even_in_a_clone(stale, tmp_path):
    stale.guardian("promote", "--yes", "--commit")
    stale.git("clone", "-q", ".", tmp_path / "clone")
    assert Workspace(tmp_path / "clone").write({FIRST: None}).findings() == []


@pytest.mark.parametrize(
    ("fate", "index"), [("--archive", "- [One](memory/archive/session_2026-01-01_work.md)"), ("--delete", "")]
)
def test_references_to_a_removed_session_are_re_pointed_or_reported(stale, fate, index):
    stale.write(
        {"MEMORY.md": f"[[a]]\n- [One]({FIRST})\n", "memory/permanent/a.md": f"As [shown](../../{SECOND}).\n"}
    )
    said = stale.guardian("promote", "--yes", fate).stdout
    assert FIRST not in stale.read("MEMORY.md")
    assert index in stale.read("MEMORY.md")
    assert ("a.md:1" in said) == bool(stale.findings("dead-link")) == (fate == "--delete")


def test_an_ignored_session_stays_ignored_in_the_archive(ws):
    ws.commit({".aget/version.json": "{}", ".gitignore": "sessions/\n"})
    ws.write({"sessions/session_2026-01-01_a b.md": f"- {DECISION}\n"}).guardian(
        "promote", "--yes", "--archive", "--commit"
    )
    assert (ws / "archive/session_2026-01-01_a b.md").exists()
    assert ws.git("status", "--porcelain") == ""
    assert "session_" not in ws.git("ls-files")


def test_on_openclaw_all_stays_under_memory_and_the_hosts_section_is_left_alone(ws):
    main = "# Memory\n\n## Promoted From Short-Term Memory (2026-03-01)\n"
    main += "<!-- openclaw-memory-promotion:a -->\n- Theirs\n"
    said = (
        ws.write({"SOUL.md": "", "MEMORY.md": main, "memory/2026-03-10.md": f"- {DECISION}\n"})
        .guardian("promote", "--yes", "--archive")
        .stdout
    )
    assert "30 days" in said
    assert ws.read("MEMORY.md").endswith(main.removeprefix("# Memory\n"))
    assert (ws / "memory/archive/2026-03-10.md").exists()
    assert ws.findings() == []


def test_a_full_destination_goes_on_in_a_note_named_for_the_subject(stale):
    stale.write({DECISIONS: "x\n" * 298, "MEMORY.md": f"- [D]({DECISIONS})\n"}).guardian("promote", "--yes")
    assert DECISION in stale.read("memory/permanent/business-strategy-billing.md")
    assert stale.findings() == []


def test_a_symlinked_destination_is_not_written_through(stale, tmp_path):
    (tmp_path / "outside").mkdir()
    (stale / "memory/permanent").symlink_to(tmp_path / "outside")
    assert "symbolic link" in stale.guardian("promote", "--yes", "--delete", code=2).stderr
    assert (list((tmp_path / "outside").iterdir()), (stale / FIRST).exists()) == ([], True)


def test_what_a_late_choice_to_delete_adds_is_shown(stale):
    stale.write({"MEMORY.md": f"# Memory\n\n- [Billing]({FIRST}) — signed by the owner\n"})
    said = stale.guardian("promote", FIRST, stdin="\ny\nd\n").stdout
    assert "- - [Billing]" in said and f"remove {FIRST}" in said


def test_a_named_session_that_cannot_be_read_is_refused(stale):
    assert "guardian recover" in stale.write({FIRST: b"\0\1\2"}).guardian("promote", FIRST, code=2).stderr


def test_a_name_in_an_excluded_archive_is_still_taken(stale):
    taken = FIRST.replace("sessions", "archive")
    stale.write({".guardian.yaml": "paths: {exclude: [archive]}\n", taken: "Older\n"})
    stale.guardian("promote", FIRST, "--yes", "--archive")
    assert stale.read(taken) == "Older\n" and DECISION in stale.read(taken.replace(".md", "-2.md"))


def test_new_notes_are_named_and_an_undo_unstages_what_was_added_since(stale):
    before = stale.state()
    assert (
        f"to `git add` before you commit: {DECISIONS}" in stale.guardian("promote", "-y", "--delete").stdout
    )
    stale.git("add", "-A")
    stale.guardian("undo", "--yes")
    assert stale.state() == before


def test_a_fact_takes_its_links_definition_along(stale):
    stale.write(
        {FIRST: f"## Plans (2026-01-01)\n\n- {DECISION}, see [terms][t]\n\n[t]: https://example.org/t\n"}
    )
    stale.guardian("promote", FIRST, "--yes")
    assert "\n[t]: https://example.org/t\n" in stale.read(DECISIONS)
