import shlex
import shutil
import sys
from importlib.util import find_spec

import pytest
from support import GUARDIAN, LOG, PROJECT, Workspace, log

EARLIER = "#!/bin/sh\necho earlier ran >&2\n[ ! -e stop ]\nexit $?\n"


@pytest.mark.parametrize("folder", [".git/hooks", "my hooks"])
def test_an_existing_hook_is_kept_run_and_put_back(ws, folder):
    ws.commit({LOG: log("A")})
    ws.git("config", "core.hooksPath", folder)
    hooks = Workspace(ws / folder).write({"pre-commit": EARLIER})
    (hooks / "pre-commit").chmod(0o755)
    before = {path.name: path.read_bytes() for path in hooks.root.iterdir()}
    for _ in range(2):
        ws.guardian("hook", "install")
    assert ws.json("hook", "status")["installed"]
    assert ws.stage({"a": ""}).try_commit().said == "earlier ran\n"
    ws.stage({"stop": ""}).try_commit(code=1)
    assert "lost-content" in ws.stage({"stop": None, LOG: ""}).try_commit(code=1).said
    ws.guardian("hook", "uninstall")
    assert {path.name: path.read_bytes() for path in hooks.root.iterdir()} == before
    assert "not installed" in ws.guardian("hook", "status").stdout


def test_a_symlinked_hook_is_not_written_through(ws):
    ws.commit({LOG: "x\n", "tools/hook": EARLIER})
    (ws / ".git/hooks").mkdir(exist_ok=True)
    (ws / ".git/hooks/pre-commit").symlink_to("../../tools/hook")
    ws.guardian("hook", "install")
    ws.guardian("hook", "uninstall")
    assert (ws.read("tools/hook"), (ws / ".git/hooks/pre-commit").is_symlink()) == (EARLIER, True)


def test_the_hook_needs_no_guardian_on_path_and_a_removed_one_blocks_nothing(hooked):
    bare = {"PATH": "/usr/bin:/bin:" + shutil.which("git").rpartition("/")[0]}
    assert "lost-content" in hooked.stage({LOG: ""}).try_commit(env=bare, code=1).said
    hooked.write(
        {".git/hooks/pre-commit": hooked.read(".git/hooks/pre-commit").replace(sys.executable, "/gone")}
    )
    assert hooked.try_commit(env=bare).said == ""


@pytest.mark.parametrize("manager", ["husky", "lefthook"])
def test_a_hook_managers_files_are_left_to_it(ws, manager):
    ws.commit({LOG: "x\n", "lefthook.yml" if manager == "lefthook" else ".husky/_/h": ""})
    if manager == "husky":
        ws.git("config", "core.hooksPath", ".husky/_")
    said = ws.guardian("hook", "install").stdout
    assert manager in said
    assert "guardian hook run pre-commit ." in said
    assert not ws.json("hook", "status")["hooks"]


def test_a_branch_without_memory_commits_quietly(hooked):
    hooked.git("checkout", "-q", "--orphan", "pages")
    hooked.git("rm", "-rfq", ".")
    assert hooked.stage({"index.html": ""}).try_commit().said == ""


@pytest.mark.skipif(not find_spec("pre_commit"), reason="needs `make dev`")
def test_the_pre_commit_framework_from_a_git_url(ws, tmp_path):
    source = Workspace(tmp_path / "source")
    for name in (
        "src",
        "hooks",
        "templates",
        "pyproject.toml",
        "README.md",
        ".pre-commit-hooks.yaml",
        ".gitignore",
    ):
        (shutil.copytree if (PROJECT / name).is_dir() else shutil.copy)(PROJECT / name, source / name)
    source.git("init", "-q")
    hooks = "[{id: memory-guardian}, {id: memory-guardian-trailer}]"
    ws.commit(
        {
            LOG: log("A"),
            ".pre-commit-config.yaml": f"repos: [{{repo: 'file://{source.root}', "
            f"rev: '{source.commit({})}', hooks: {hooks}}}]\n",
        }
    )
    ws.run([sys.executable, "-m", "pre_commit", "install", "-t", "pre-commit", "-t", "commit-msg"])
    assert "lost-content" in ws.stage({LOG: None}).try_commit(code=1).said
    ws.try_commit(env={"GUARDIAN_ALLOW": "lost-content"})
    assert "Guardian-Allow: lost-content" in ws.git("log", "-1")


def test_a_hook_that_goes_by_its_own_name_still_works(ws):
    ws.commit({LOG: log("A")})
    ws.write({".git/hooks/pre-commit": '#!/bin/sh\ncase $(basename "$0") in pre-commit) exit 1;; esac\n'})
    (ws / ".git/hooks/pre-commit").chmod(0o755)
    ws.guardian("hook", "install")
    ws.stage({"a": ""}).try_commit(code=1)


@pytest.mark.skipif(not find_spec("pre_commit"), reason="needs `make dev`")
def test_the_framework_may_be_installed_before_and_after(ws):
    ws.commit({LOG: log("A"), ".pre-commit-config.yaml": "repos: []\n"})
    ws.run(framework := [sys.executable, "-m", "pre_commit", "install"])
    ws.guardian("hook", "install")
    ws.run(framework)
    ws.stage({"a": ""}).try_commit()
    assert "lost-content" in ws.stage({LOG: ""}).try_commit(code=1).said


@pytest.mark.parametrize("file", [".husky/pre-commit", ".config/lefthook.yml"])
def test_a_manager_that_is_not_installed_yet_is_seen_and_so_are_working_lines(ws, file):
    ws.commit({LOG: "x\n", file: "# guardian check --staged\n"})
    assert "only the merge driver was installed" in ws.guardian("hook", "install").stdout
    assert not ws.json("hook", "status")["installed"]
    assert ws.write({file: "guardian check --staged\n"}).json("hook", "status")["installed"]


def test_under_a_manager_a_branch_without_memory_can_commit(ws):
    hook = (
        ws.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {shlex.join(GUARDIAN)} check --staged\n"})
        / ".git/hooks/pre-commit"
    )
    hook.chmod(0o755)
    assert ws.stage({"index.html": ""}).try_commit().said == ""
