import shlex
import shutil

from support import GUARDIAN, LOG, Workspace, bullets, log, token

from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import SnapshotKind, store_of
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place, discover


def test_memory_outside_git_is_checked_scanned_and_restored(plain):
    before = plain.write({"MEMORY.md": "- [A](a.md)\r\n", "a.md": log("A").encode("utf-16")}).files()
    snapshot = plain.json("snapshot")["id"]
    plain.write({"a.md": log("B")})
    assert plain.places("lost-content") == [("a.md", None)]
    plain.guardian("recover", "--lost", "--yes")
    assert all(bullets(section, 4) in plain.read("a.md") for section in "AB")
    plain.write({"a.md": None, "MEMORY.md": None}).guardian("recover", "--to", snapshot[:12], "--yes")
    assert plain.files() == before


def test_a_snapshot_is_exact_private_and_invisible_to_git(ws, tmp_path):
    ws.commit({LOG: "x\n", ".gitignore": "private.md\n"})
    ws.git("config", "core.autocrlf", "true")
    before = ws.write({"memory/private.md": f"mixed\r\n{token()}\n"}).state()
    snapshot = ws.json("snapshot")["id"]
    assert ws.state() == before
    assert {store.stat().st_mode & 0o777 for store in (ws / ".git/guardian").iterdir()} == {0o700}
    ws.git("init", "-q", "--bare", tmp_path / "mirror")
    ws.git("push", "-q", "--mirror", tmp_path / "mirror")
    ws.git("clone", "-q", "--mirror", ".", tmp_path / "clone")
    for repository in (".", tmp_path / "mirror", tmp_path / "clone"):
        assert token() not in ws.git("cat-file", "--batch", "--batch-all-objects", cwd=repository)
    assert not (tmp_path / "clone/guardian").exists()
    ws.git("clean", "-xdffq")
    ws.git("gc", "-q", "--prune=now")
    ws.guardian("recover", "--to", snapshot, "--yes")
    assert ws.state() == before


def test_a_snapshot_from_a_hook_leaves_the_commit_whole_and_runs_no_hooks(ws, home):
    hooks = Workspace(home / "hooks").write(
        {
            "pre-commit": f"#!/bin/sh\n{shlex.join(GUARDIAN)} snapshot\n",
            "reference-transaction": f"#!/bin/sh\npwd >> {home}/ran\n",
        }
    )
    ws.commit({LOG: "x\n"})
    for hook in hooks.root.iterdir():
        hook.chmod(0o755)
    ws.git("config", "--global", "core.hooksPath", hooks.root)
    ws.write({LOG: "y\n"}).try_commit("-a")
    assert (ws.git("show", f"HEAD:{LOG}"), len(ws.json("snapshot", "list")["snapshots"])) == ("y", 1)
    assert "guardian" not in (home / "ran").read_text()


def test_a_snapshot_works_during_a_conflict_and_despite_a_lock(ws):
    ws.commit({LOG: "x\n"})
    ws.git("checkout", "-qb", "side")
    ws.commit({LOG: "y\n"})
    ws.git("checkout", "-q", "main")
    ws.commit({LOG: "z\n"})
    ws.git("merge", "side", code=1)
    assert "Saved snapshot" in ws.write({".git/index.lock": ""}).guardian("snapshot").stdout


def test_snapshots_survive_moving_the_repository(ws, tmp_path):
    ws.commit({LOG: "x\n"})
    snapshot = ws.json("snapshot")["id"]
    moved = Workspace(shutil.move(ws.root, tmp_path / "moved"))
    assert [s["id"] for s in moved.json("snapshot", "list")["snapshots"]] == [snapshot]


def test_undo_keeps_later_writing_or_stops_and_names_the_file(ws):
    ws.commit({LOG: log("A")})
    ws.write({LOG: log("B")}).guardian("recover", "--lost", "--yes")
    restored = ws.read(LOG)
    before = ws.write({LOG: "Rewritten.\n" + restored}).state()
    assert LOG in ws.guardian("undo", "--yes", code=2).stderr
    assert ws.state() == before
    ws.write({LOG: restored + "- Appended.\n"}).guardian("undo", "--yes")
    assert ws.read(LOG) == log("B") + "- Appended.\n"
    assert "nothing to undo" in ws.guardian("undo", "--yes", code=2).stderr


def test_undo_brings_back_a_staged_version_that_git_has_collected(ws):
    ws.commit({LOG: log("A")})
    ws.stage({LOG: "only staged\n"}).write({LOG: "on disk\n"}).guardian("recover", "--to", "HEAD", "--yes")
    ws.git("gc", "-q", "--prune=now")
    ws.guardian("undo", "--yes")
    assert (ws.git("show", f":{LOG}"), ws.read(LOG)) == ("only staged", "on disk\n")


def test_prune_asks_and_keeps_the_last_copy_of_the_credentials(plain):
    credentials = "memory/permanent/credentials.env"
    plain.write({LOG: "x\n"}).guardian("snapshot")
    holder = plain.write({credentials: "A=1\n"}).json("snapshot")["id"]
    plain.write({credentials: None}).guardian("snapshot")
    prune = ("snapshot", "prune", "--keep=0", "--older-than=0")
    plain.guardian(*prune, stdin="n\n", code=2)
    assert len(plain.json("snapshot", "list")["snapshots"]) == 3
    plain.guardian(*prune, "--yes")
    assert [snapshot["id"] for snapshot in plain.json("snapshot", "list")["snapshots"]] == [holder]


def test_only_automatic_snapshots_whose_text_survives_expire(plain):
    store = store_of(discover(Place(plain.write({LOG: "lost later\n"}).root, current_date(), plain.root)))
    first = take_snapshot(store, "")
    for number in range(1, 75):
        plain.write({LOG: "line\n" * number})
        take_snapshot(store, "", SnapshotKind.MANUAL if number == 1 else SnapshotKind.AUTOMATIC)
    left = store.snapshots()
    assert (left[0], left[1].kind, len(left)) == (first, "manual", 28)


def test_a_later_format_is_refused(ws):
    ws.write({LOG: "x\n"}).guardian("snapshot")
    next((ws / ".git/guardian").glob("*/format")).write_text("2\n")
    assert "Upgrade Guardian" in ws.guardian("snapshot", "list", code=2).stderr


def test_a_snapshot_names_what_it_could_not_save(plain):
    plain.write({".guardian.yaml": "limits: {file_mb: 0.001}\n", LOG: "long\n" * 300})
    assert LOG in plain.guardian("snapshot").stderr
