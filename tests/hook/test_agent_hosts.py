"""The agent hook in Gemini CLI, Hermes and Codex, and patches, with events as those hosts send them."""

import json
import re
import shlex
import sys

import pytest
from support import LOG, Workspace, bullets, log, sentence, token

from memory_guardian.api.agents import apply_removal, propose_removal
from memory_guardian.hosts.settings_text import SettingsFile, Syntax, settings_in

OWN_SETTINGS = {
    "gemini": (".gemini/settings.json", Syntax.JSON5, '{\n  // mine\n  "ui": {"theme": "x"} /* too */\n}\n'),
    "hermes": (
        ".hermes/config.yaml",
        Syntax.YAML,
        "# mine\nmodel:   'x' # too\nhooks:\n  pre_tool_call:\n  - command: mine\n# last\n",
    ),
    "codex": (
        ".codex/config.toml",
        Syntax.TOML,
        '# mine\nmodel = "x" # too\n\n[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ncommand = "mine"\n',
    ),
}
FACTS = [sentence(number) for number in range(8)]


def send(ws, host, event, tool=None, tool_input=None, **more):
    payload = {"session_id": "1", "cwd": str(ws.root), "hook_event_name": event}
    payload |= {"tool_name": tool, "tool_input": tool_input, **more}
    done = ws.guardian("hook", "agent", *filter(None, [host]), stdin=json.dumps(payload))
    assert done.stderr == ""
    return json.loads(done.stdout or "{}")


@pytest.mark.parametrize("host", OWN_SETTINGS)
def test_the_owners_settings_and_comments_stay_and_come_back_byte_for_byte(ws, home, host):
    path, _, own = OWN_SETTINGS[host]
    user = Workspace(home).write({path: own})
    folder = Workspace((home / path).parent)
    before = folder.files()
    ws.guardian("init", "--agent", host, "--yes")
    assert f"hook agent {host}" in user.read(path)
    assert all(comment in user.read(path) for comment in re.findall(r"(?:#|//|/\*) \w+", own))
    assert "Nothing is missing" in ws.guardian("init", "--agent", host).stdout
    assert ws.files() == {}
    assert propose_removal(ws.root).changes == ()
    assert propose_removal(folder.root) == propose_removal(of_user=True)
    apply_removal(propose_removal(of_user=True))
    assert folder.files() == before


@pytest.mark.parametrize("host", OWN_SETTINGS)
def test_a_hook_that_outlives_the_package_is_quiet(ws, home, host):
    path, syntax, _ = OWN_SETTINGS[host]
    ws.guardian("init", "--agent", host)
    group = next(iter(settings_in(SettingsFile(home / path, syntax))["hooks"].values()))[0]
    command = group.get("hooks", [group])[0]["command"].replace(sys.executable, "/gone/python")
    assert ws.run(shlex.split(command) if host == "hermes" else ["sh", "-c", command]).said == ""


def test_the_records_of_consent_to_guardians_hooks_go_with_them(ws, home):
    path, _, own = OWN_SETTINGS["codex"]
    mine, ours = (
        f'\n[hooks.state."/c/config.toml:pre_tool_use:{n}:0"]\ntrusted_hash = "x"\n' for n in (0, 1)
    )
    user = Workspace(home).write({path: own + mine})
    ws.guardian("init", "--agent", "codex", "--yes")
    approvals = [{"command": "mine"}, {"command": "guardian hook agent hermes"}]
    allowed = ".hermes/shell-hooks-allowlist.json"
    user.write({path: user.read(path) + ours, allowed: json.dumps({"approvals": approvals})})
    apply_removal(propose_removal(of_user=True))
    assert user.read(path).split() == (own + mine).split()
    assert json.loads(user.read(allowed)) == {"approvals": approvals[:1]}


def test_codexs_hooks_go_where_the_owner_keeps_hooks(ws, home):
    user = Workspace(home).write({".codex/hooks.json": '{"hooks": {}}'})
    ws.guardian("init", "--agent", "codex", "--yes")
    assert "hook agent codex" in user.read(".codex/hooks.json")
    assert not (home / ".codex/config.toml").exists()


def test_gemini_is_refused_once_and_hears_of_damage_only_after_a_call(ws, home):
    ws.guardian("init", "--agent", "gemini")
    saved = Workspace(home / ".gemini").write({"GEMINI.md": log("A", "B")})
    overwrite = {"file_path": str(saved / "GEMINI.md"), "content": log("C")}
    assert send(ws, "gemini", "SessionStart", source="startup") == {}
    assert send(ws, "gemini", "BeforeTool", "write_file", overwrite)["decision"] == "deny"
    saved.write({"GEMINI.md": None})
    assert send(ws, "gemini", "BeforeTool", "run_shell_command", {"command": "true"}) == {}
    told = send(ws, "gemini", "AfterTool", "run_shell_command", {"command": "true"})["hookSpecificOutput"]
    assert told["hookEventName"] == "AfterTool"
    assert "GEMINI.md: deleted" in told["additionalContext"]


@pytest.mark.parametrize(("host", "event"), [("gemini", "BeforeTool"), ("codex", "PostToolUse")])
def test_with_nothing_changed_a_shell_command_loads_almost_nothing(ws, host, event):
    send(ws, host, "SessionStart")
    payload = json.dumps({"hook_event_name": event, "tool_input": {"command": "ls"}, "cwd": str(ws.root)})
    command = [sys.executable, "-X", "importtime", "-m", "memory_guardian", "hook", "agent", host]
    imports = ws.run(command, stdin=payload).stderr
    assert "agent_gate" in imports
    assert "memory_guardian.hosts" not in imports


@pytest.fixture
def hermes(ws, home):
    files = {"memories/MEMORY.md": "\n§\n".join(FACTS), "memories/USER.md": "Likes tea."}
    folder = Workspace(home / ".hermes").write(files)
    ws.guardian("init", "--agent", "hermes")
    assert send(ws, "hermes", "pre_llm_call", extra={"is_first_turn": True}) == {}
    return folder


@pytest.mark.parametrize(
    ("call", "rule"),
    [
        ({"action": "add", "content": sentence("new")}, None),
        ({"action": "replace", "old_text": FACTS[0][:20], "content": sentence("new")}, None),
        ({"action": "remove", "old_text": FACTS[0][:20]}, None),
        ({"action": "remove", "old_text": "no entry has this"}, None),
        ({"action": "add", "target": "user", "content": f"Key: {token()}"}, "secret at"),
        ({"operations": [{"action": "remove", "old_text": fact} for fact in FACTS[1:]]}, "lost-content at"),
    ],
    ids=["add", "correct", "remove one", "no match", "secret", "wipe"],
)
def test_hermess_memory_tool_is_judged_before_it_runs(ws, hermes, call, rule):
    said = send(ws, "hermes", "pre_tool_call", "memory", call)
    assert rule in said["reason"] if rule else said == {}
    assert send(ws, "hermes", "pre_tool_call", "memory", call) == {}


def test_hermes_hears_at_its_next_turn_of_what_a_command_lost_and_other_hosts_do_not(ws, hermes):
    for text in ("\n§\n".join([*FACTS, sentence("new")]), ""):
        hermes.write({"memories/MEMORY.md": text})
        assert send(ws, "hermes", "post_tool_call", "terminal", {"command": "x"}) == {}
    assert send(ws, "", "SessionStart") == send(ws, "codex", "SessionStart") == {}
    assert "MEMORY.md: emptied" in send(ws, "hermes", "pre_llm_call", extra={})["context"]
    hermes.guardian("recover", "--lost", "--yes")
    assert sentence("new") in hermes.read("memories/MEMORY.md")


def test_a_hook_in_hermes_does_not_count_as_a_guard_of_other_memory(ws, hermes):
    assert "Agent hook: on" in hermes.guardian("hook", "status").stdout
    assert "Agent hook: on" not in ws.write({LOG: log("A")}).guardian("hook", "status").stdout


def test_a_hermes_profile_gets_its_own_hook(home):
    profile = Workspace(home / ".hermes/profiles/shop").write({"memories/USER.md": "Likes tea."})
    assert f'"mcp", {json.dumps(str(profile.root))}]' in profile.guardian("init", "--agent", "hermes").stdout
    assert "hook agent hermes" in profile.read("config.yaml")
    assert not (home / ".hermes/config.yaml").exists()


def test_init_gives_the_mcp_line_for_a_host_without_a_hook_until_it_is_added(home):
    files = {f"workspace/memory/{name}": "x\n" for name in ("MEMORY.md", "history.jsonl")}
    nanobot = Workspace(home / ".nanobot").write(files)
    entry = re.search(r'"guardian": .*', Workspace(home).guardian("init", "--yes").stdout)[0]
    assert json.loads(f"{{{entry}}}")["guardian"]["args"][-2:] == ["mcp", str(nanobot / "workspace")]
    nanobot.write({"config.json": f'{{"tools": {{"mcpServers": {{{entry}}}}}}}'})
    assert "mcpServers" not in Workspace(home).guardian("init", "--yes").stdout


def test_only_codexs_own_writer_rewrites_its_memory_and_its_repository_moves_no_root(ws, home):
    memory = Workspace(home / ".codex/memories").write(
        {"memory_summary.md": "v1\n", "MEMORY.md": log("A", "B")}
    )
    ws.guardian("init", "--agent", "codex")
    memory.git("init", "-q")
    assert send(memory, "codex", "SessionStart") == {}
    assert Workspace(home / ".codex").findings() == []
    call = {"command": f"*** Begin Patch\n*** Add File: {memory / 'MEMORY.md'}\n+- New\n*** End Patch"}
    assert send(memory, "codex", "PreToolUse", "apply_patch", call) == {}
    assert "stopped this write" in str(send(ws, "codex", "PreToolUse", "apply_patch", call))
    memory.write({"MEMORY.md": "- New\n"}).guardian("recover", "--lost", "MEMORY.md", "--yes")
    assert bullets("A", 4) in memory.read("MEMORY.md")


KILN = bullets("kiln", 7)


def marked(sign, text):
    return "".join(sign + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("patch", "objections"),
    [
        (f"*** Update File: memory/kiln.md\n@@\n{marked('-', bullets('kiln', 6))}", ["lost-content"]),
        ("*** Delete File: memory/kiln.md\n", ["lost-content"]),
        (f"*** Add File: {LOG}\n{marked('+', log('Z'))}", ["lost-content"]),
        (f"*** Delete File: memory/kiln.md\n*** Delete File: {LOG}\n", ["lost-content"] * 2),
        (f"*** Update File: memory/kiln.md\n@@\n+- Key: {token()}\n", ["secret"]),
        (f"*** Update File: memory/kiln.md\n@@\n{marked(' ', KILN)}+- New\n*** End of File\n", []),
        ("*** Update File: memory/kiln.md\n*** Move to: memory/oven.md\n@@\n+- New\n", []),
        (f"*** Delete File: memory/kiln.md\n*** Add File: memory/oven.md\n{marked('+', KILN)}", []),
        ("*** Update File: memory/kiln.md\n@@\n-no such line\n", []),
        ("*** Delete File: docs/guide.md\n", []),
    ],
    ids=["6 of 7", "delete", "log", "two", "secret", "append", "rename", "move", "mismatch", "not memory"],
)
def test_a_patch_is_judged_as_a_whole_before_it_is_applied(hooked, patch, objections):
    send(hooked.write({"memory/kiln.md": KILN, "docs/guide.md": KILN}), "", "SessionStart")
    call = {"command": f"*** Begin Patch\n{patch}*** End Patch"}
    said = send(hooked, "", "PreToolUse", "apply_patch", call).get("hookSpecificOutput", {})
    assert re.findall(r"(?m)^- (\S+) at", said.get("permissionDecisionReason", "")) == objections
    assert send(hooked, "", "PreToolUse", "apply_patch", call) == {}
