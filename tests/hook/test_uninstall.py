"""`guardian uninstall` leaves the repository, the host and the owner's settings as they were."""

from machines import Machine
from support import bullets

SETTINGS = '{\n    "model": "any",\n    "permissions": {"allow": ["Bash(make test)"]}\n}\n'


def set_up(machine, name):
    project = machine.project(name)
    project.commit({".claude/memory/MEMORY.md": bullets(name, 5), ".claude/settings.local.json": SETTINGS})
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 0\n"})
    before = as_it_is(project)
    project.guardian("hook", "install")
    project.guardian("init", "--agent", "claude-code", "--yes")
    return project, before


def as_it_is(project):
    return project.files(), project.read(".git/config"), project.read(".git/hooks/pre-commit")


def test_it_previews_removes_everything_here_and_keeps_the_snapshots(home):
    (project, before), (other, _) = (set_up(Machine(home), name) for name in ("pottery", "loom"))
    installed = as_it_is(project)
    assert "settings.local.json" in project.guardian("uninstall", stdin="n\n", code=2).stdout
    assert as_it_is(project) == installed
    assert "The snapshots stay" in project.guardian("uninstall", "--yes").stdout
    assert as_it_is(project) == before
    assert project.json("snapshot", "list")["snapshots"]
    assert other.json("hook", "status")["installed"]
    assert "There is nothing to remove" in project.guardian("uninstall").stdout


def test_all_reaches_every_project_and_purge_deletes_the_stores(home):
    machine = Machine(home)
    projects = dict(set_up(machine, name) for name in ("pottery", "loom"))
    machine.memory().write({"MEMORY.md": bullets("kept", 5)})
    machine.guardian("init", "--agent", "claude-code", "--yes")
    machine.guardian("uninstall", "--all", "--purge", "--yes")
    assert {project: as_it_is(project) for project in projects} == projects
    assert not (home / ".claude/settings.json").exists()
    assert [path for path in home.rglob("*guardian*") if ".cache" not in path.parts] == []
    assert machine.notes() == {"MEMORY.md": bullets("kept", 5)}
