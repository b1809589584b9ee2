"""The README's commands, typed into cmd.exe, in a sample workspace whose path has a space and an accent."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from support import PROJECT, Workspace

NOTE = "memory/permanent/user-system.md"


@pytest.fixture
def demo(tmp_path):
    """A copy of one sample, with the setting for line ends that Git for Windows installs."""
    sample = tmp_path.with_name("sample")
    Workspace(tmp_path).git("config", "--global", "core.autocrlf", "true")
    if not sample.exists():
        Workspace(tmp_path).run(["guardian", "init", "--demo", sample])
    return Workspace(shutil.copytree(sample, tmp_path / "café notes"))


def typed(ws, line, **options):
    return ws.run(f"cmd /d /c {line}", **options).said


def test_the_examples_print_the_lines_that_they_show(demo):
    examples = re.findall(r"(?ms)^```console\n(.*?)^```", (PROJECT / "README.md").read_text("utf-8"))
    for step in re.split(r"(?m)^\$ ", "".join(examples))[1:]:
        command, *shown = step.splitlines()
        command = command.replace("; git commit", " && git commit")
        said = typed(demo, command, stdin="q\n", code=int("Guardian stopped" in step))
        for line in shown:
            assert line.removesuffix("...") in said, command


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("guardian", 0),
        ("guardian --help", 0),
        ("guardian init", 0),
        ("guardian check", 1),
        ("guardian log", 0),
        ("guardian status --format html > memory.html && type memory.html", 0),
        ("guardian init --schedule --yes", 0),
        ("guardian search invoice", 0),
        ("guardian audit --format brief", 0),
        ("guardian promote --format brief", 0),
        ("guardian snapshot && guardian snapshot list", 0),
        ("guardian init --agent claude-code --yes && guardian uninstall --yes", 0),
        ("guardian hook install --mend && guardian hook status && guardian hook uninstall", 0),
    ],
)
def test_a_command_runs(demo, line, code):
    assert typed(demo, line, code=code)


@pytest.mark.parametrize("line", ["fix", "promote --archive", "forget invoice"])
def test_undo_restores_every_byte(demo, line):
    before = demo.state()
    typed(demo, f"guardian {line} --yes")
    assert demo.state() != before
    typed(demo, "guardian undo --yes")
    assert demo.state() == before


def test_the_refusal_shows_how_to_allow_a_loss_in_cmd(demo):
    commit = "git commit -m Tidy"
    said = typed(demo.stage({NOTE: "- Likes tea.\n"}), f"guardian hook install && {commit}", code=1)
    printed = re.search(r"In cmd: (.*)", said)[1]
    typed(demo, printed.replace("git commit ...", commit))
    assert "Guardian-Allow: lost-content" in demo.git("log", "-1")


def test_the_watcher_reports_an_overwrite(demo):
    pipe = subprocess.PIPE
    command = [sys.executable, "-m", "memory_guardian", "watch", "--mend"]
    with subprocess.Popen(command, cwd=demo.root, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as watch:
        try:
            next(line for line in watch.stdout if b"Watching" in line)
            demo.write({NOTE: "- Likes tea.\n"})
            assert any(NOTE.encode() in line for line in watch.stdout)
        finally:
            watch.kill()


def test_the_mcp_server_answers(demo):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    pipe = subprocess.PIPE
    with subprocess.Popen(["guardian", "mcp"], cwd=demo.root, stdin=pipe, stdout=pipe, stderr=pipe) as server:
        server.stdin.write(f"{request}\n".encode())
        server.stdin.flush()
        assert "tools" in json.loads(server.stdout.readline())["result"]["capabilities"]


@pytest.mark.parametrize("host", ["claude-code", "gemini"])
def test_the_agent_hook_runs_as_it_is_written_in_the_settings(demo, home, host):
    """Claude Code runs it in Git's bash, and Gemini CLI in the system's shell."""
    typed(demo, f"guardian init --agent {host} --yes")
    files = [*demo.root.glob(".*/*.json"), *home.glob(".*/*.json")]
    [settings] = [text for file in files if "SessionStart" in (text := file.read_text("utf-8"))]
    command = json.loads(settings)["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(demo.root), "session_id": "1"})
    line = ["sh", "-c", command] if host == "claude-code" else f"cmd /d /c {command}"
    assert "additionalContext" in json.loads(demo.run(line, stdin=event).stdout)["hookSpecificOutput"]
