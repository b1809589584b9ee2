import shutil

import pytest
from support import LOG, Workspace, log, token

NEWER = "memory/2026-03-20.md"


@pytest.fixture
def damaged(ws):
    """HEAD~1 is good."""
    ws.commit(
        {
            "SOUL.md": "",
            "MEMORY.md": log("M"),
            LOG: log("A"),
            "memory/sub/n[1].md": "1\n",
            "memory/sub/n1.md": "2\n",
            "code.py": "old\n",
        }
    )
    ws.commit(
        {"MEMORY.md": "", LOG: log("B"), "memory/sub/n[1].md": None, NEWER: log("N"), "code.py": "new\n"}
    )
    return ws


def restore_and_undo(ws, *options, rev="HEAD~1", cwd=""):
    before = ws.state()
    ws.guardian("recover", "--to", rev, "--yes", *options, cwd=cwd)
    after = ws.state()
    ws.guardian("undo", "--yes", cwd=cwd)
    assert ws.state() == before
    assert after[2] == before[2]
    return {path: data for path, (data, _) in after[0].items()}


def test_memory_is_restored_and_staged_and_nothing_else_changes(damaged):
    damaged.stage({LOG: "staged\n", "code.py": "staged\n"}).write(
        {"memory/draft.md": "mine\n", LOG: "unsaved\n"}
    )
    said = damaged.guardian("recover", "--to", "HEAD~1", "--yes").stdout
    assert damaged.git("diff", "--cached", "--name-only", "HEAD~1") == "code.py"
    assert damaged.git("diff", "--name-only") == ""
    assert (damaged.read("memory/draft.md"), damaged.read("code.py")) == ("mine\n", "staged\n")
    assert all(text in said for text in ("memory/draft.md", "- unsaved", "+ ## Section A", f"remove {NEWER}"))


SITUATIONS = {
    "uncommitted and staged edits": lambda ws: ws.stage({LOG: "staged\n", "memory/new.md": "n\n"}).write(
        {LOG: "unsaved\n"}
    ),
    "untracked file in the way": lambda ws: ws.write({"memory/sub/n[1].md": "mine\n"}),
    "ignored file in the way": lambda ws: ws.write({"memory/sub/n[1].md": "mine\n", ".gitignore": "sub/\n"}),
    "assume-unchanged": lambda ws: ws.write({LOG: "unsaved\n"}).git(
        "update-index", "--assume-unchanged", LOG
    ),
    "skip-worktree": lambda ws: ws.write({LOG: "unsaved\n"}).git("update-index", "--skip-worktree", LOG),
    "intent to add": lambda ws: ws.write({"memory/new.md": "n\n"}).git("add", "-N", "memory/new.md"),
    "mode 600": lambda ws: (ws / LOG).chmod(0o600),
    "odd names": lambda ws: ws.stage({'memory/a\nb "é".md': "x\n", "memory/\udcff.md": "y\n"}),
    "memory is gone": lambda ws: shutil.rmtree(ws / "memory"),
    "no user.name": lambda ws: ws.git("config", "--global", "--remove-section", "user"),
    "a tracked link": lambda ws: ((ws / "memory/link.md").symlink_to("../code.py"), ws.stage({})),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_it_succeeds_with_an_exact_undo(damaged, situation):
    SITUATIONS[situation](damaged)
    files = restore_and_undo(damaged)
    assert (files[LOG], files["MEMORY.md"], files["memory/sub/n[1].md"]) == (
        log("A").encode(),
        log("M").encode(),
        b"1\n",
    )
    assert NEWER not in files


def swap(ws, path, make):
    shutil.move(ws / path, ws.root.parent / "moved")
    make(ws / path)


REFUSALS = {
    "merge is in progress": lambda ws: ws.write({".git/MERGE_HEAD": ws.git("rev-parse", "HEAD")}),
    "rebase is in progress": lambda ws: (ws / ".git/rebase-merge").mkdir(),
    "index.lock": lambda ws: ws.write({".git/index.lock": ""}),
    "nested repository": lambda ws: ws.git("init", "-q", "memory"),
    "memory is a symbolic link": lambda ws: swap(ws, "memory", lambda path: path.symlink_to("../moved")),
    "sub is a symbolic link": lambda ws: swap(ws, "memory/sub", lambda path: path.symlink_to("../../moved")),
    "where a file belongs": lambda ws: ws.write({"memory/sub/n[1].md/mine.md": "x\n"}),
    "where a folder belongs": lambda ws: swap(ws, "memory/sub", lambda path: path.write_text("x\n")),
    "filter": lambda ws: ws.write(
        {
            ".gitattributes": "*.md filter=x\n",
            ".git/config": ws.read(".git/config") + '[filter "x"]\nsmudge = false\nrequired = true\n',
        }
    ),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_it_is_refused_with_the_cause_and_nothing_touched(damaged, cause):
    REFUSALS[cause](damaged)
    everything = Workspace(damaged.root.parent)
    before = everything.files(), damaged.state()
    assert cause in damaged.guardian("recover", "--to", "HEAD~1", "--yes", code=2).stderr
    assert (everything.files(), damaged.state()) == before


@pytest.mark.parametrize("rev", ["nonsense", "-f", "-", "--output=code.py", "", "HEAD:memory", "0" * 40])
def test_an_unknown_or_option_like_revision_is_refused(damaged, rev):
    before = damaged.state()
    assert "not a commit" in damaged.guardian("recover", f"--to={rev}", "--yes", code=2).stderr
    assert damaged.state() == before


def test_no_commits_no_memory_and_a_shallow_clone_are_explained(ws, tmp_path):
    assert "no commits" in ws.write({LOG: "x\n"}).guardian("recover", "--to", "HEAD", code=2).stderr
    empty = ws.commit({LOG: None, "a.py": ""})
    ws.commit({LOG: "x\n"})
    assert "has no memory" in ws.guardian("recover", "--to", empty, "--yes", code=2).stderr
    ws.git("clone", "-q", "--depth=1", f"file://{ws.root}", tmp_path / "shallow")
    assert "--unshallow" in ws.guardian("recover", "--to", empty, cwd=tmp_path / "shallow", code=2).stderr


def test_a_branch_named_like_the_hash_does_not_win(damaged):
    short = damaged.git("rev-parse", "--short=8", "HEAD~1")
    damaged.git("branch", short)
    assert restore_and_undo(damaged, rev=short)[LOG] == log("A").encode()


def test_paths_modes_and_line_ends(damaged):
    damaged.git("config", "core.autocrlf", "true")
    (damaged / LOG).chmod(0o600)
    damaged.guardian("recover", "--to", "HEAD~1", LOG, "--yes")
    assert damaged.files()[LOG] == (log("A").replace("\n", "\r\n").encode(), 0o100600)
    assert damaged.git("status", "--porcelain") == f"M  {LOG}"


def test_a_subfolder_of_a_linked_worktree_whose_snapshots_outlive_it(ws, tmp_path):
    ws.commit({f"bot/{LOG}": log("A")})
    ws.commit({f"bot/{LOG}": ""})
    ws.git("worktree", "add", "-q", tmp_path / "linked")
    assert restore_and_undo(Workspace(tmp_path / "linked"), cwd="bot")[f"bot/{LOG}"] == log("A").encode()
    ws.git("worktree", "remove", tmp_path / "linked")
    assert list((ws / ".git/guardian").glob("*.git/refs/snapshots/*"))


def test_what_was_confirmed_passes_the_hook_once(hooked):
    hooked.commit({NEWER: log("N"), "MEMORY.md": token() + "\n"})
    hooked.commit({LOG: log("X"), "MEMORY.md": "", "memory/later.md": log("L")})
    assert (
        "This causes a new secret"
        in hooked.write({LOG: "junk\n"}).guardian("recover", "--to", "HEAD~1", "--yes").stdout
    )
    assert hooked.try_commit().said == ""
    assert "Guardian-Allow: lost-content" in hooked.git("log", "-1")
    hooked.stage({"memory/later.md": log("L") + "More.\n"}).try_commit()
    assert "lost-content" in hooked.stage({"memory/later.md": None}).try_commit(code=1).said


def test_commit_takes_only_the_touched_paths_and_runs_no_checkout_hook(damaged):
    damaged.guardian("hook", "install")
    damaged.stage({"code.py": "staged\n", ".git/hooks/post-checkout": "#!/bin/sh\ntouch ran\n"})
    (damaged / ".git/hooks/post-checkout").chmod(0o755)
    damaged.guardian("recover", "--to", "HEAD~1", "--yes", "--commit")
    assert damaged.git("status", "--porcelain") == "M  code.py"
    assert damaged.git("diff", "--name-only", "HEAD", "HEAD~2") == "code.py"


@pytest.mark.parametrize(("options", "listed"), [([], True), (["--no-reindex"], False)])
def test_the_index_is_rebuilt_afterwards(ws, options, listed):
    ws.commit({"MEMORY.md": "# Memory\n", "memory/permanent/a.md": log("A")})
    ws.commit({"memory/permanent/a.md": None})
    assert (
        b"a.md" in restore_and_undo(ws.write({"memory/permanent/draft.md": "x\n"}), *options)["MEMORY.md"]
    ) == listed


def test_a_filter_that_fails_late_leaves_the_index_as_it_was(ws):
    ws.commit({LOG: log("A")})
    ws.commit({LOG: log("A", "B")})
    ws.write({".git/info/attributes": "*.md filter=x\n"})
    for name, value in (("required", "true"), ("smudge", "cat"), ("clean", "false")):
        ws.git("config", f"filter.x.{name}", value)
    before = ws.state()
    ws.guardian("recover", "--to", "HEAD~1", "--yes", code=2)
    assert ws.state() == before


def test_a_restore_does_not_let_in_a_secret_that_git_never_held(hooked):
    snapshot = hooked.write({LOG: f"{log('A', 'B', 'C')}- {token()}\n"}).json("snapshot")["id"]
    hooked.write({LOG: log("A", "B", "C", "D")}).guardian("recover", "--to", snapshot, "--yes")
    assert "secret" in hooked.stage({}).try_commit(code=1).said
