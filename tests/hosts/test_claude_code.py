"""The real Claude Code, driven by a scripted model."""

import re

import pytest
from support import PROJECT, log

HOST = "claude-code"


@pytest.fixture
def memory(host):
    return host.memory.write({"MEMORY.md": "- [A](a.md)\n", "a.md": log("A", "B"), "2026-03-19.md": log("L")})


def entries(text):
    return re.findall(r"(?m)^(?:> )?- (entry\d+x)", text)


@pytest.mark.parametrize("how", ["settings", "plugin", "both"])
def test_from_a_subfolder_an_overwritten_log_keeps_both_texts_and_the_model_is_told_once(host, memory, how):
    if how != "plugin":
        host.guard()
    if how != "settings":
        host.project.run(["claude", "plugin", "install", "memory-guardian", "--marketplace", PROJECT])
    host.folder = "src"
    model = host.session(*host.overwrite(log("M"), "2026-03-19.md"))
    assert memory.read("2026-03-19.md") == log("L", "M")
    assert model.heard(2).count("altered that write") == 1
    assert "memory-guardian" in model.heard(0)


def test_an_overwritten_note_is_refused_once(host, memory):
    host.guard()
    read, write = host.overwrite(log("C"), "a.md")
    model = host.session(read, write, write)
    assert "stopped this write" in model.heard(2)
    assert "Guardian" not in model.heard(3)
    assert memory.read("a.md") == log("C")


def test_damage_by_a_failing_shell_command_is_told_and_its_repair_needs_no_permission(host, memory):
    host.guard()
    told = host.session(("Bash", {"command": f"rm {memory / 'a.md'}; false"})).heard(1)
    repair = re.search(r"Bring it back: (.*)", told)[1]
    host.tools = "Read"
    host.session(("Bash", {"command": f"{repair} --yes"}), ("Bash", {"command": "guardian snapshot"}))
    assert memory.read("a.md") == log("A", "B")
    assert "manual" not in host.project.guardian("snapshot", "list").stdout


@pytest.mark.parametrize(
    "index",
    [
        "".join(f"- entry{n}x\n" for n in range(300)),
        "".join(f"- entry{n}x {'y' * 190}\r\n" for n in range(150)),
        "---\nname: a\n---\n" + "".join(f"<!-- c -->\n\n- entry{n}x {'😀' * 90}\r\n" for n in range(150)),
        "".join(f"<!-- c -->- entry{n}x {'y' * 190}\n" for n in range(150)),
    ],
    ids=["lines", "crlf", "comments", "inline"],
)
def test_not_loaded_names_the_line_at_which_the_host_cuts(host, memory, index):
    memory.write({"MEMORY.md": index})
    (finding,) = memory.findings("not-loaded")
    before_the_cut = "\n".join(index.splitlines()[: finding.line - 1]).replace("<!-- c -->", "")
    assert entries(host.prompt()) == entries(before_the_cut)
