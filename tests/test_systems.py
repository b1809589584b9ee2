"""What differs on Windows and macOS. `make test-windows` runs this file too."""

import errno
import itertools
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

import psutil
import pytest
from machines import Machine
from support import GUARDIAN, LOG, TODAY, Workspace, found, log
from systems import break_step, hold_open, refuse_links

from memory_guardian import shell
from memory_guardian.git.command import Git, stop_readers
from memory_guardian.hosts import claude_code
from memory_guardian.store.snapshots import store_of
from memory_guardian.sync.keys import remote_url
from memory_guardian.workspace import folders
from memory_guardian.workspace.discovery import Place, discover

ON_WINDOWS = sys.platform == "win32"
ODD_NAMES = ["a b", "O'Neill", "a&b", "a,b", "(a)", "@a", "#a", "a;b", "日記", "~", ""]
WINDOWS_PATHS = [r"C:\Users\Ann Lee\notes", r"C:\notes", "C:\\my notes\\"]


@pytest.fixture
def overwritten(ws):
    ws.commit({"SOUL.md": "", "MEMORY.md": "# Memory\n", LOG: log("A", "B")})
    ws.commit({LOG: log("C"), "memory/new.md": log("D")})
    return ws


def test_notes_are_written_where_python_cannot_make_a_hard_link(overwritten):
    overwritten.guardian("recover", "--lost", "--yes", prepare=refuse_links)
    assert "Section A" in overwritten.read(LOG)


@pytest.mark.parametrize("error", [NotImplementedError(), KeyboardInterrupt(), OSError(errno.EIO, "Failed")])
def test_any_exception_puts_a_note_back_where_a_swap_takes_two_steps(overwritten, error):
    clean = Workspace(shutil.copytree(overwritten.root, overwritten.root.with_name("clean")))
    clean.guardian("recover", "--to", "HEAD~1", "--yes")
    before, restored = overwritten.files(), clean.files()
    for step in itertools.count(1):
        copy = Workspace(shutil.copytree(overwritten.root, overwritten.root.with_name(f"copy{step}")))
        prepare = partial(break_step, step, error)
        done = copy.guardian("recover", "--to", "HEAD~1", "--yes", code=None, prepare=prepare)
        if "BROKEN" not in done.stderr:
            break
        assert copy.files() == (before if done.returncode else restored)
    assert step > 3


@pytest.mark.parametrize("path", [LOG, "memory/new.md"], ids=["replaced", "removed"])
def test_the_error_for_a_note_that_is_open_elsewhere_names_it(overwritten, path):
    before = overwritten.state()
    prepare = partial(hold_open, overwritten / path)
    said = overwritten.guardian("recover", "--to", "HEAD~1", "--yes", code=2, prepare=prepare).stderr
    assert f"Writing {overwritten / path} failed" in said
    assert "Nothing was changed" in said
    assert overwritten.state() == before


def test_restoring_the_last_commit_changes_nothing(overwritten):
    assert "Done." not in overwritten.guardian("recover", "--to", "HEAD", "--yes").said


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the locale decides")
def test_output_to_a_pipe_is_utf8_whatever_the_locale(plain):
    plain.write({"SOUL.md": "", "MEMORY.md": "- The café in 東京 opens at nine on weekdays.\n"})
    variables = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run(
        [*GUARDIAN, "search", "weekdays"], cwd=plain.root, env=variables, input=b"", capture_output=True
    )
    assert "café in 東京".encode() in done.stdout


def test_a_reader_that_has_gone_is_no_error(plain):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*GUARDIAN, "explain"], input=b"", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def wrapper(folder, code):
    """A program named `judge` that starts Python, as the launchers that npm installs start Node."""
    folder.mkdir()
    (folder / "judge.py").write_text(code)
    command = f'"{sys.executable}" "{folder / "judge.py"}"'
    file = folder / ("judge.cmd" if ON_WINDOWS else "judge")
    file.write_text(f"@{command}\n" if ON_WINDOWS else f"#!/bin/sh\n{command}\nexit\n")
    file.chmod(0o755)
    return file


@pytest.fixture
def demo(plain):
    plain.guardian("init", "--demo", ".")
    return plain


@pytest.mark.parametrize("spelling", ["on PATH", "quoted path", "relative path"])
def test_a_reviewer_that_is_a_script_starts(demo, tmp_path, monkeypatch, spelling):
    file = wrapper(tmp_path / "my tools", "print('I was started.')")
    monkeypatch.setenv("PATH", f"{file.parent}{os.pathsep}{os.environ['PATH']}")
    command = {"on PATH": "judge", "quoted path": f'"{file}"', "relative path": '"../my tools/judge"'}
    assert "I was started." in demo.guardian("audit", "--reviewer", command[spelling], code=2).stderr


def test_a_reviewer_that_takes_too_long_is_stopped_with_what_it_started(demo, tmp_path):
    record = tmp_path / "pid"
    code = f"import os, time; open({str(record)!r}, 'w').write(str(os.getpid())); time.sleep(60)"
    file = wrapper(tmp_path / "tools", code)
    assert "timed out" in demo.guardian("audit", "--reviewer", f'"{file}"', "--timeout", "4", code=2).stderr
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(record.read_text())).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"C:\tools\judge.cmd -p", [r"C:\tools\judge.cmd", "-p"]),
        (r'"C:\Program Files\judge.exe" --tools ""', [r"C:\Program Files\judge.exe", "--tools", ""]),
        (r"C:\Users\O'Neill\judge #1", [r"C:\Users\O'Neill\judge", "#1"]),
        (r"'C:\my tools\judge' -p", [r"C:\my tools\judge", "-p"]),
    ],
)
def test_a_command_typed_on_windows_keeps_its_backslashes_and_loses_its_quotes(line, words):
    assert shell.split(line, windows=True) == words


@pytest.mark.parametrize("windows", {ON_WINDOWS, True})
def test_a_shell_reads_each_quoted_word_back(windows):
    """The spelling for Windows goes to cmd there, and elsewhere to sh, which stands for Git's bash."""
    words = ODD_NAMES + WINDOWS_PATHS + ([] if ON_WINDOWS else ["$HOME", "`a`"])
    line = shell.join(sys.executable, "-c", "import sys; print(ascii(sys.argv[1:]))", *words, windows=windows)
    done = subprocess.run(line, shell=True, input="", capture_output=True, text=True)
    assert done.stdout.strip() == ascii(words)


@pytest.mark.skipif(ON_WINDOWS or not shutil.which("pwsh"), reason="It needs PowerShell on Linux or macOS.")
@pytest.mark.parametrize("folder", ["Python", "Program Files", "O'Neill"])
def test_powershell_runs_a_command_that_is_spelled_for_windows(plain, folder):
    """A drive named C, made in PowerShell, holds the program."""
    plain.write({f"{folder}/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'})
    (plain / folder / "python").chmod(0o755)
    words = [*ODD_NAMES, *WINDOWS_PATHS[:2], "$HOME", "`a`"]
    code = "import os, sys; print(os.environ['A'], ascii(sys.argv[1:]))"
    command = shell.join(rf"C:\{folder}\python", "-c", code, *words, windows=True)
    line = shell.with_variable("A", "a,b", command, windows=True)[1].partition("In PowerShell: ")[2]
    drive = "New-PSDrive C FileSystem $PWD >$null"
    said = plain.run(["pwsh", "-NoProfile", "-Command", f"{drive}; {line}"], code=None).said
    assert said.strip() == f"a,b {words!a}"


def test_a_printed_command_runs_as_printed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}")
    ws, note = Workspace(tmp_path / "my notes"), "memory/tea & cake.md"
    ws.git("init", "-q")
    ws.commit({"SOUL.md": "", "MEMORY.md": "# Memory\n", note: log("A", "B")})
    said = ws.write({note: ""}).guardian("-C", str(ws.root), "check", cwd="..", code=1).stdout
    printed = re.search(r"Bring it back: (.*)", said)[1]
    subprocess.run(f"{printed} --yes", shell=True, cwd=tmp_path, input=b"", capture_output=True, check=True)
    assert ws.read(note) == log("A", "B")


@pytest.fixture
def spellings(tmp_path):
    """Two spellings of one folder. Where the disk tells them apart, a link makes them one."""
    (tmp_path / "Notes").mkdir()
    if not (tmp_path / "notes").exists():
        (tmp_path / "notes").symlink_to("Notes")
    return tmp_path / "Notes", tmp_path / "notes"


def test_two_spellings_of_a_folder_share_one_store(spellings):
    listed, typed = spellings
    assert folders.state_folder(typed, "") == folders.state_folder(listed, "")
    assert folders.state_folder(typed, "").name == folders.key_of(str(listed))


def test_a_store_that_was_made_under_the_typed_spelling_is_still_found(spellings):
    listed, typed = spellings
    earlier = folders.state_folder(listed, "").with_name(folders.key_of(str(typed)))
    earlier.mkdir(parents=True)
    assert folders.state_folder(typed, "") == earlier


def store_in_git(root):
    """The store of a root as it was typed. Discovery would follow the link that stands in for macOS."""
    workspace = discover(Place(root, date.fromisoformat(TODAY), root))
    return store_of(replace(workspace, site=replace(workspace.site, root=root)))


def test_two_spellings_of_a_folder_inside_a_repository_share_one_store(spellings):
    listed, typed = spellings
    Workspace(listed).write({"SOUL.md": "", "MEMORY.md": "# Memory\n"}).git("init", "-q", "..")
    store = store_in_git(typed)
    assert store.workspace.repo.prefix == "Notes/"
    assert store.path == store_in_git(listed).path
    earlier = store.path.with_name(folders.key_of(":notes/memory") + ".git")
    earlier.mkdir(parents=True)
    assert store_in_git(typed).path == earlier


def test_two_folders_that_differ_only_in_case_have_a_store_each(tmp_path):
    (tmp_path / "Notes").mkdir()
    if (tmp_path / "notes").exists():
        pytest.skip("This disk ignores letter case.")
    (tmp_path / "notes").mkdir()
    assert folders.state_folder(tmp_path / "Notes", "") != folders.state_folder(tmp_path / "notes", "")


def test_sync_names_a_note_that_another_machine_spells_in_another_letter_case(tmp_path):
    if not (tmp_path / "HOME").exists():
        pytest.skip("This disk tells letter case apart.")
    one, two, remote = Machine(tmp_path / "one"), Machine(tmp_path / "two"), Workspace(tmp_path / "remote")
    remote.git("init", "-q", "--bare")
    for machine, name in ((one, "Glaze.md"), (two, "glaze.md")):
        machine.project("pottery")
        machine.memory().write({name: log(name)})
    one.guardian("sync", remote.root, "--yes")
    assert "this disk takes it for" in two.guardian("sync", remote.root, "--yes", code=2).said
    assert two.notes() == {"glaze.md": log("glaze.md")}
    two.memory().write({"glaze.md": None, "slips.md": log("glaze.md")})
    two.guardian("sync")
    assert sorted(two.notes()) == ["Glaze.md", "slips.md"]


def test_a_folder_named_like_a_windows_path_is_reported_once():
    folder = r"C:\Users\ann\notes"
    files = dict.fromkeys(("MEMORY.md", f"{folder}/a.md", f"{folder}/orders/b?.md"), "# Note\n")
    [finding] = found(files, "unportable-name")
    assert finding.path == folder
    assert "named like a Windows path" in finding.message
    assert "2 files" in finding.hint


@pytest.mark.parametrize(
    ("path", "reported"),
    [("aux.md", ["aux.md"]), ("a/9:30.md", ["a/9:30.md"]), ("etc./a.md", ["etc."]), ("auxiliary 日.md", [])],
)
def test_a_name_that_windows_cannot_check_out_is_reported(path, reported):
    assert [finding.path for finding in found({path: "# Note\n"}, "unportable-name")] == reported


def test_a_purge_deletes_the_files_that_git_has_open_or_has_made_read_only(tmp_path):
    machine, remote = Machine(tmp_path / "my home"), Workspace(tmp_path / "my remote.git")
    remote.git("init", "-q", "--bare")
    machine.project("pottery")
    machine.memory().write({"MEMORY.md": "- The kiln is new.\n- Odalys owes rent.\n"})
    machine.guardian("sync", remote.root, "--yes")
    [store] = map(Workspace, machine.home.root.rglob("snapshots.git"))
    store.git("gc", "-q")
    machine.guardian("forget", "Odalys", "--purge", "--yes", cwd="pottery")
    objects = store.git("cat-file", "--batch-all-objects", "--batch")
    assert "The kiln is new" in objects
    assert "Odalys" not in objects
    assert not any(machine.home.root.rglob("sync/*/*.git"))
    machine.guardian("hook", "agent", stdin='{"hook_event_name": "SessionStart"}', cwd="pottery")
    assert any(machine.home.root.rglob("gates/*"))
    machine.guardian("uninstall", "--all", "--purge", "--yes")
    assert not any(machine.home.root.rglob("memory-guardian/*"))


def test_a_worktree_leads_to_its_checkout_whatever_the_code_page(tmp_path):
    checkout, worktree = Machine(tmp_path / "José あ").project("pottery"), tmp_path / "worktree"
    checkout.commit({})
    checkout.git("worktree", "add", "-q", worktree)
    assert remote_url(worktree) == "https://example.invalid/me/pottery.git"
    assert claude_code.HOST.project_memory(worktree) == claude_code.HOST.project_memory(checkout.root)


def test_a_stopped_reader_lets_go_of_its_repository_and_starts_again(ws):
    ws.commit({"a.md": "A\n"})
    git = Git(ws / ".git", isolated=True, bare=True)
    assert git.blob("HEAD:a.md") == b"A\n"
    stop_readers()
    assert git._reader.poll() is not None
    assert git.blob("HEAD:a.md") == b"A\n"
