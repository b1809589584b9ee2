"""Setting up a host and removing Guardian again leaves the owner's settings as they were."""

import json
import os
import sys

import pytest
from support import PROJECT, Workspace, token

from memory_guardian.api.agents import apply_removal, propose_removal
from memory_guardian.errors import GuardianError

LOCAL = ".claude/settings.local.json"


def remove(*tops, **options):
    removal = propose_removal(*tops, **options)
    apply_removal(removal)
    assert propose_removal(*tops, **options).changes == ()
    return removal.steps


@pytest.mark.parametrize(
    "own",
    [
        "",
        "{}",
        '{"model":"x"}',
        '{\r\n\t"model": "é",\r\n\t"hooks": {}\r\n}',
        '{\n    "permissions": {\n        "allow": [],\n        "deny": [ ]\n    }\n}\n',
        '{"permissions": {"allow": ["Bash(guardian fix *)"]},\n "hooks": {"PreToolUse": [{"hooks": []}]}}\n',
    ],
)
def test_a_projects_settings_come_back_byte_for_byte(ws, own):
    before = ws.write({LOCAL: own}).files()
    ws.guardian("init", "--agent", "claude-code", "--yes")
    assert "hook agent" in json.dumps(json.loads(ws.read(LOCAL)))
    remove(ws.root)
    assert ws.files() == before


def test_what_only_guardian_made_goes_with_its_folders_and_its_ignore_rule(ws):
    ignored = ws.read(".git/info/exclude")
    ws.guardian("init", "--agent", "claude-code")
    assert remove(ws.root) == ()
    assert os.listdir(ws.root) == [".git"]
    assert ws.read(".git/info/exclude") == ignored


def test_later_settings_and_an_edited_skill_are_kept(ws):
    ws.guardian("init", "--agent", "claude-code")
    settings, mine = json.loads(ws.read(LOCAL)), {"type": "command", "command": "mine"}
    settings["hooks"]["SessionStart"][0]["hooks"].append(mine)
    ws.write({LOCAL: json.dumps(settings), ".claude/skills/memory-guardian/SKILL.md": "Mine.\n"})
    (step,) = remove(ws.root)
    assert "was edited" in step
    assert json.loads(ws.read(LOCAL)) == {"hooks": {"SessionStart": [{"hooks": [mine]}]}}


def test_the_users_settings_go_only_on_request_and_no_credential_is_copied(ws, home):
    own = json.dumps({"env": {"KEY": token()}, "hooks": {}})
    user = Workspace(home).write({".claude/settings.json": own})
    user.guardian("init", "--agent", "claude-code", "--yes")
    assert [path for path, (data, _) in user.files().items() if token().encode() in data] == [
        ".claude/settings.json"
    ]
    assert propose_removal(ws.root).changes == ()
    remove(ws.root, of_user=True)
    assert user.read(".claude/settings.json") == own


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude.json", '{"a": 1«, "mcpServers": {"g": {"command": "guardian", "args": ["mcp"]}}»}'),
        (
            ".openclaw/openclaw.json",
            "{\n  // mine\n  a: 'b', // also\n"
            "«  mcp: {servers: {g: {command: 'guardian', args: ['mcp']}}},\n»}\n",
        ),
        (
            ".nanobot/config.json",
            '{"tools": {"mcpServers": {"other": {"command": "guardian-of-x", "args": ["mcp"]}'
            '«, "g": {"command": "/bin/guardian", "args": ["mcp", "/x"]}»}}}',
        ),
        (
            ".codex/config.toml",
            "a = 1 # one\n\n"
            '«[mcp_servers.guardian]\ncommand = "guardian"\nargs = ["mcp"]\n»# mine\n[b]\nc = 2\n',
        ),
        (
            ".hermes/config.yaml",
            "a:   null # one\n«mcp_servers:\n  g: {command: guardian, args: [mcp]}\n»# mine\nb: 'yes'\n",
        ),
    ],
)
def test_an_mcp_server_is_removed_and_comments_stay(home, path, text):
    user = Workspace(home).write({path: text.replace("«", "").replace("»", "")})
    remove(of_user=True)
    assert user.read(path) == text.partition("«")[0] + text.partition("»")[2]


def test_plugins_and_broken_settings_are_left_to_the_owner(home):
    user = Workspace(home).write({".openclaw/workspace/SOUL.md": "Be kind.\n"})
    user.guardian("init", "--agent", "openclaw")
    user.write(
        {
            ".claude/settings.json": '{"enabledPlugins": {"memory-guardian@shop": true}}',
            ".openclaw/openclaw.json": '{"plugins": {"entries": {"memory-guardian": {}}}}',
            ".hermes/config.yaml": f"guardian: [{token()}\n",
        }
    )
    steps = "\n".join(remove(home))
    assert "claude plugin uninstall memory-guardian@shop" in steps
    assert "openclaw plugins uninstall memory-guardian" in steps
    assert "config.yaml cannot be edited: line 1" in steps
    assert token() not in steps
    assert not (home / ".openclaw/workspace/skills").exists()
    assert (home / ".openclaw/guardian-plugin/index.js").exists()
    left_behind = '{"a": 1, "plugins": {"entries": {"memory-guardian": {"enabled": false}}}}'
    user.write({".openclaw/openclaw.json": left_behind})
    remove(home)
    assert user.read(".openclaw/openclaw.json") == '{"a": 1}'
    assert not (home / ".openclaw/guardian-plugin").exists()


def test_nothing_is_removed_if_a_file_changed_since_the_preview(ws):
    ws.guardian("init", "--agent", "claude-code")
    removal = propose_removal(ws.root)
    before = ws.write({".claude/skills/memory-guardian/SKILL.md": "Mine.\n"}).files()
    with pytest.raises(GuardianError, match="changed since the preview"):
        apply_removal(removal)
    assert ws.files() == before


@pytest.mark.parametrize("python", ["/gone/python", f"{sys.executable} -S"], ids=["no python", "no package"])
def test_a_hook_that_outlives_the_package_is_quiet(ws, python):
    ws.guardian("init", "--agent", "claude-code")
    for text in (ws.read(LOCAL), (PROJECT / "templates/claude-code/hooks/hooks.json").read_text()):
        command = json.loads(text)["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        done = ws.run(["/bin/sh", "-c", command.replace(sys.executable, python)], env={"PATH": "/gone"})
        assert done.said == ""
