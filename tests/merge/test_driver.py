"""The merge driver inside real git, and `fix` on what git and sync tools leave behind."""

import sys

import pytest
from support import bullets, token

NOTE, BASE = "memory/kiln.md", "# Kiln\n\n" + bullets("kiln", 8)
OURS, THEIRS = "- Our shelf is cracked.\n", "- Their glaze needs cobalt.\n- Their order ships in May.\n"
START = {"SOUL.md": "# Soul\n", "MEMORY.md": "# Memory\n\n- [Kiln](memory/kiln.md)\n", NOTE: BASE}


@pytest.fixture
def diverged(ws):
    """The branches `main` and `other` have each added to one note."""
    ws.commit(START)
    ws.git("checkout", "-qb", "other")
    ws.commit({NOTE: BASE + THEIRS})
    ws.git("checkout", "-q", "main")
    ws.commit({NOTE: BASE + OURS})
    return ws


@pytest.mark.parametrize("command", ["merge --no-edit other", "rebase other", "cherry-pick other"])
def test_git_keeps_both_sides_additions(diverged, command):
    diverged.guardian("hook", "install")
    diverged.git(*command.split())
    assert diverged.read(NOTE) == BASE + OURS + THEIRS
    assert diverged.git("status", "--short") == ""


def test_a_stash_comes_back_beside_newer_text(hooked):
    hooked.commit({NOTE: BASE})
    hooked.write({NOTE: BASE + THEIRS}).git("stash", "-q")
    hooked.commit({NOTE: BASE + OURS})
    hooked.git("stash", "pop", "-q")
    assert hooked.read(NOTE) == BASE + OURS + THEIRS


def test_ordinary_markers_appear_when_guardian_is_gone(diverged):
    diverged.guardian("hook", "install")
    driver = diverged.git("config", "merge.guardian.driver")
    diverged.git("config", "merge.guardian.driver", driver.replace(sys.executable, "/gone/python"))
    diverged.git("merge", "other", code=1)
    assert f"<<<<<<< ours\n{OURS}=======\n{THEIRS}>>>>>>> theirs\n" in diverged.read(NOTE)


def test_the_driver_leaves_code_and_the_users_own_attribute_alone_and_uninstalls_cleanly(diverged):
    diverged.commit({".gitattributes": f"{NOTE} merge=union\n"})
    config = diverged.read(".git/config")
    diverged.guardian("hook", "install")
    found = diverged.git("check-attr", "merge", NOTE, "README.md", "memory/new.md").splitlines()
    assert [line.split()[-1] for line in found] == ["union", "unspecified", "guardian"]
    diverged.guardian("hook", "uninstall")
    assert diverged.read(".git/config") == config
    assert not (diverged / ".git/info/attributes").exists()


@pytest.mark.parametrize("is_committed", [False, True])
def test_fix_merges_a_conflict_that_git_left(diverged, is_committed):
    diverged.git("merge", "other", code=1)
    if is_committed:
        diverged.commit({})
    diverged.guardian("fix", "--yes")
    assert diverged.read(NOTE) == BASE + OURS + THEIRS


def test_the_hook_names_a_resolution_that_drops_one_side_and_recover_brings_it_back(diverged):
    diverged.git("merge", "other", code=1)
    diverged.guardian("hook", "install")
    diverged.git("checkout", "--ours", NOTE)
    diverged.git("add", "-A")
    assert "dropped in a merge" in diverged.try_commit().said
    diverged.guardian("recover", "--lost", "--yes")
    assert all(line in diverged.read(NOTE) for line in (OURS + THEIRS).splitlines())


def test_two_machines_that_fix_and_promote_still_merge(ws):
    logs = {
        f"memory/2026-01-0{day}.md": f"# Log\n\n## Decisions\n- Decided to sell {ware} on Tuesdays only.\n"
        for day, ware in ((1, "blue mugs"), (2, "garden planters"))
    }
    ws.commit(START | logs | {NOTE: f"{BASE}- Key: {token()}\n"})
    ws.guardian("hook", "install")
    ws.git("branch", "other")
    for branch, path in zip(("other", "main"), logs, strict=True):
        ws.git("checkout", "-q", branch)
        ws.guardian("fix", "--yes", "--commit", "--select", "secret")
        ws.guardian("promote", "--yes", "--commit", path)
    ws.git("merge", "--no-edit", "other")
    assert ws.findings("conflict-marker", "stale-session") == []
    facts = ws.read("memory/permanent/business-strategy.md")
    assert "blue mugs" in facts
    assert "garden planters" in facts


@pytest.mark.parametrize(
    "copy", ["kiln (conflicted copy 2026-03-19).md", "kiln.sync-conflict-20260319-101500-ABCDEFG.md"]
)
def test_a_sync_tools_copy_is_merged_into_its_note(ws, copy):
    ws.commit(START)
    ws.write({NOTE: BASE + OURS, f"memory/{copy}": BASE + THEIRS})
    assert ws.places("conflicted-copy") == [(f"memory/{copy}", None)]
    ws.guardian("fix", "--yes")
    assert ws.read(NOTE) == BASE + OURS + THEIRS
    assert not (ws / f"memory/{copy}").exists()


def test_from_merges_a_shared_note_and_again_after_it_has_grown(ws, tmp_path):
    ws.commit(START | {NOTE: BASE + OURS})
    (earlier := tmp_path / "earlier").mkdir()
    for text in (BASE + THEIRS, BASE + THEIRS + "- One more firing is booked.\n"):
        (earlier / "kiln.md").write_text(text)
        ws.guardian("fix", "--from", earlier, "--yes")
        assert sorted(ws.read(NOTE).splitlines()) == sorted((text + OURS).splitlines())
    assert [path.name for path in (ws / "memory").glob("*.md")] == ["kiln.md"]
