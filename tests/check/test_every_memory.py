"""No memory of a project, or of a user, is left out."""

import pytest
from machines import Machine
from support import bullets

GLAZE = "# Glaze\n\n" + bullets("glaze", 8)
INDEXED = {"MEMORY.md": "- [Glaze](glaze.md) - recipes\n", "glaze.md": GLAZE}


@pytest.fixture
def machine(home):
    return Machine(home)


def test_a_note_that_the_loaded_file_links_to_is_memory(hooked):
    hooked.commit({"MEMORY.md": "# Memory\n\n- [References](notes/refs.md)\n", "notes/refs.md": GLAZE})
    assert "notes/refs.md" in hooked.guardian("search", GLAZE.split()[3]).stdout
    hooked.stage({"notes/refs.md": ""})
    assert hooked.places("lost-content") == [("notes/refs.md", None)]
    hooked.try_commit(code=1)


def test_a_projects_own_docs_are_not_memory(ws):
    index = "- [Guide](../../docs/guide.md)\n"
    ws.commit({"src/app.py": "", ".claude/memory/MEMORY.md": index, "docs/guide.md": GLAZE})
    assert ws.write({"docs/guide.md": ""}).findings("lost-content") == []


def test_the_repositorys_nested_and_home_memories_are_all_covered(machine):
    project, kept = machine.project("pottery"), machine.memory().write(INDEXED)
    nested = "web/.claude/agent-memory/ui/"
    notes = {".serena/memories/kiln.md": bullets("kiln", 8), f"{nested}glaze.md": bullets("ui", 8)}
    project.commit({"src/app.py": "", f"{nested}MEMORY.md": INDEXED["MEMORY.md"], **notes})
    project.guardian("snapshot")
    project.write(dict.fromkeys(notes, ""))
    kept.write({"glaze.md": "", "loose.md": bullets("loose", 2)})
    assert {path for path, _ in project.places("lost-content")} == {*notes, str(kept / "glaze.md")}
    project.guardian("recover", "--lost", "--yes")
    assert {path: project.read(path) for path in notes} == notes
    assert kept.read("glaze.md") == GLAZE
    project.guardian("fix", "--yes")
    assert "loose.md" in kept.read("MEMORY.md")
    project.guardian("undo", "--yes")
    assert "loose.md" not in kept.read("MEMORY.md")


def test_a_memory_folder_that_the_host_never_loads_is_named(machine):
    project = machine.project("pottery").write({f"memory/{path}": text for path, text in INDEXED.items()})
    machine.memory().write(INDEXED)
    [finding] = project.findings("not-loaded")
    assert "is never loaded" in finding.message


def test_the_home_folder_shows_each_memory_by_its_projects_name(machine):
    names = ["glass", "loom", "pottery", "press"]
    for name in names:
        machine.project(name)
        machine.memory(name).write(INDEXED | {"loose.md": bullets(name, 2)})
    before = machine.home.files()
    for arguments in ([], ["status", "--all"], ["init", "--dry-run"]):
        shown = machine.guardian(*arguments).stdout
        assert all(name in shown for name in names)
    assert machine.home.files() == before
    machine.guardian("init", "--yes")
    assert not (machine.home / "MEMORY.md").exists()
    assert "hook agent" in machine.home.read(".claude/settings.json")
    machine.guardian("fix", "--all", "--yes")
    assert all("loose.md" in machine.notes(name)["MEMORY.md"] for name in names)


def test_what_may_be_a_copy_of_memory_is_named_and_left_alone(ws):
    workspace = {"SOUL.md": "# Soul\n", "MEMORY.md": "- [Gone](gone.md)\n", "memory/2026-03-19.md": GLAZE}
    ws.commit({f"{top}{path}": text for top in ("", "site/data/") for path, text in workspace.items()})
    report = ws.json("check")
    assert len(report["memories"]) == 1
    assert "looks like memory: site/data/" in report["notices"][0]
