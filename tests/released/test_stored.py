"""What a release stored opens whole. Each folder beside this file is a workspace as that release left it.

Its repository and snapshot store are fast-import streams, and files.json holds every other file, with
@PYTHON@ and @PACKAGE@ for where Guardian is installed. Nothing there is ever written again: a later format
gets a folder of its own.

0.2.0/guarded is a second workspace, in which the guards have been at work. In this order, these notes were:

    suppliers  emptied, and committed with GUARDIAN_ALLOW
    kilns      emptied, and committed under --mend
    clays      likewise, and then accepted with `recover --accept`
    prices     emptied, refused twice by the hook without --mend, and put back
    orders     written and emptied with no commit, which the agent hook and the watcher both reported
    tools      to be emptied by a write that the agent hook refused
    classes    emptied after both guards last looked, and two snapshots ago
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import GUARDIAN, Workspace, log, token

import memory_guardian

HERE = Path(__file__).parent
STORE = ".git/guardian/cb85967aba8093d3.git"
GLAZES, DECISIONS = "memory/permanent/glazes.md", "memory/permanent/decisions.md"
MARKET = "memory/sessions/session_2026-01-03_market.md"
NEW_SESSION = "memory/sessions/session_2026-01-04_more.md"
KILNS, CLAYS, ORDERS, TOOLS, CLASSES = (
    f"memory/permanent/{name}.md" for name in ("kilns", "clays", "orders", "tools", "classes")
)
STUDIO, WHEEL = "memory/sessions/session_2026-03-19_studio.md", "memory/archive/session_2026-01-05_wheel.md"
FAIR = "memory/sessions/session_2026-01-06_fair.md"
#: Hooks and settings name these, so they stand for an upgrade in place. Those of 0.1.0 fall back on PATH.
INSTALLED = {"@PYTHON@": sys.executable, "@PACKAGE@": str(Path(memory_guardian.__file__).parent)}


def write_files(ws, listing):
    for path, file in json.loads(listing.read_bytes()).items():
        text = re.sub("|".join(INSTALLED), lambda name: INSTALLED[name[0]], file["text"])
        (ws.write({path: text}) / path).chmod(int(file["mode"], 8))


def unpack(stored, ws, home):
    ws.git("fast-import", "--quiet", stdin=(stored / "commits.fast-import").read_text())
    ws.git("reset", "-q")
    ws.git("init", "-q", "--bare", STORE)
    ws.git("fast-import", "--quiet", cwd=STORE, stdin=(stored / "snapshots.fast-import").read_text())
    write_files(ws, stored / "files.json")
    key = hashlib.sha256(os.fsencode(ws / "memory")).hexdigest()[:16]
    state, cache = (home / folder / "memory-guardian" / key for folder in (".local/state", ".cache"))
    for pattern, folder in (("reads.json", state), ("review.json", state), ("*.sqlite", cache)):
        folder.mkdir(parents=True, exist_ok=True)
        for file in stored.glob(pattern):
            shutil.copy(file, folder)
    return ws


@pytest.fixture(params=["0.1.0", "0.2.0"])
def old(request, ws, home, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return unpack(HERE / request.param, ws, home)


@pytest.fixture(params=["0.2.0"])
def guarded(request, ws, home):
    return unpack(HERE / request.param / "guarded", ws, home)


def tell_agent_hook(ws, event, **fields):
    """The answer of the command that the stored settings of Claude Code name for this event."""
    [settings] = (ws / ".claude").glob("settings*.json")
    [group] = json.loads(settings.read_bytes())["hooks"][event]
    payload = {"hook_event_name": event, "cwd": str(ws.root), "session_id": "2", **fields}
    said = ws.run(["sh", "-c", group["hooks"][0]["command"]], stdin=json.dumps(payload)).stdout
    return json.loads(said or "{}").get("hookSpecificOutput", {})


def before_a_write(ws, path, text):
    call = {"file_path": str(ws / path), "content": text}
    return tell_agent_hook(ws, "PreToolUse", tool_name="Write", tool_input=call)


def notes_named(text):
    return set(re.findall(r"memory/[\w/-]+\.md", text))


def lost(ws):
    return {finding.path for finding in ws.findings("lost-content")}


def still_missing(ws):
    return {event["path"] for event in ws.json("recover")["events"] if event["still_missing"]}


def test_the_config_the_reviewed_list_and_the_confirmed_deletion_still_hold(old):
    assert old.json("check")["findings"] == []
    assert old.json("promote")["sessions"] == []
    assert not any(event["still_missing"] for event in old.json("recover")["events"])


def test_the_operations_are_undone_one_after_another(old):
    old.guardian("undo", "--yes")
    assert old.git("status", "--short") == ""
    old.guardian("undo", "--yes")
    assert "Till password: made-Up" in old.read("memory/sessions/session_2026-01-02_shop.md")


def test_a_snapshot_is_listed_and_restored(old):
    [saved] = [one for one in old.json("snapshot", "list")["snapshots"] if one["kind"] == "manual"]
    assert saved["summary"] == "Before the tidy-up"
    old.guardian("recover", "--to", saved["id"], "--yes")
    assert "teapots" in old.read(MARKET)


def test_a_promoted_entry_is_known_and_its_note_is_added_to(old):
    before = old.read(DECISIONS)
    known = "- Decided to fire the kiln on Tuesdays only, because power is cheaper then.\n"
    old.write(
        {NEW_SESSION: f"# More\n\n## Decisions\n\n{known}- We decided to sell seconds at half price.\n"}
    )
    old.guardian("promote", "--yes")
    assert set(before.splitlines()) <= set(old.read(DECISIONS).splitlines())
    assert old.read(DECISIONS).count("Tuesdays") == old.read(DECISIONS).count("half price") == 1


def test_saved_credentials_stay_and_are_used_again(old):
    vault = old.read("memory/permanent/credentials.env")
    old.write({NEW_SESSION: f"# More\n\n- Till password: made-Up-4821x\n- Shop token: {token()}\n"})
    old.guardian("promote", "--yes", "--archive")
    assert old.read("memory/permanent/credentials.env").startswith(vault)
    archived = old.read("memory/archive/session_2026-01-04_more.md")
    [name] = re.findall(r"CREDENTIAL_\d+", vault)
    assert archived.count(f"[{name} in credentials.env]") == 1
    assert token() not in archived


def test_the_hook_scripts_pass_the_confirmed_deletion_and_stop_a_loss(old):
    assert old.json("hook", "status")["installed"]
    old.stage({}).try_commit()
    assert "Guardian-Allow: lost-content" in old.git("log", "-1")
    assert "lost-content" in old.stage({GLAZES: "# Glazes\n"}).try_commit(code=1).said


@pytest.mark.parametrize(
    ("old", "event"), [("0.1.0", "PostToolUse"), ("0.2.0", "PostToolBatch")], indirect=["old"]
)
def test_the_agent_settings_still_report_a_loss(old, event):
    old.write({GLAZES: "# Glazes\n"})
    call = {"tool_name": "Write", "tool_input": {"file_path": str(old / GLAZES)}}
    answer = tell_agent_hook(old, event, **call if event == "PostToolUse" else {"tool_calls": [call]})
    assert "lost-content" in answer["additionalContext"]


def test_init_upgrades_the_agent_settings(old):
    old.guardian("init", "--agent", "claude-code", "--yes")
    assert not (old / ".claude/settings.json").exists() or "guardian" not in old.read(".claude/settings.json")
    [group] = json.loads(old.read(".claude/settings.local.json"))["hooks"]["PreToolUse"]
    assert len(group["hooks"]) == 1


def test_recorded_reads_and_the_search_index_are_used(old):
    sources = {file["path"]: file["source"] for file in old.json("status")["decay"]["files"]}
    assert sources[GLAZES] == "read"
    assert [result["path"] for result in old.json("search", "celadon")["results"]][:1] == [GLAZES]


def test_fix_leaves_promoted_entries_compact_and_keeps_their_facts_and_dates(old):
    old.guardian("fix", "--yes", "--select", "bulky-entry")
    fact = "Decided to fire the kiln on Tuesdays only, because power is cheaper then."
    assert old.read(DECISIONS) == f"# Decisions\n- Kiln: {fact} (from session_2026-01-01_kiln.md)\n"
    old.stage({}).try_commit()


def test_open_losses_are_still_reported_and_brought_back(guarded):
    assert lost(guarded) == {KILNS, ORDERS, CLASSES}
    guarded.guardian("recover", "--lost", "--yes")
    assert "cone ten" in guarded.read(KILNS)
    assert "espresso cups" in guarded.read(ORDERS)
    assert lost(guarded) == set()


def test_an_accepted_and_an_allowed_loss_stay_settled(guarded):
    assert still_missing(guarded) == {KILNS, ORDERS, CLASSES}
    guarded.guardian("recover", "--lost", "--yes")
    assert guarded.read(CLAYS) == "# Clays\n"
    assert guarded.read("memory/permanent/suppliers.md") == "# Suppliers\n"


def test_undoing_the_acceptance_opens_that_loss_again(guarded):
    guarded.guardian("undo", "--yes")
    assert CLAYS in lost(guarded)
    assert CLAYS in still_missing(guarded)


def test_the_refused_commits_are_still_counted_and_what_they_held_is_kept(guarded):
    refusals = guarded.json("hook", "status")["refusals"]
    assert refusals["count"] == 2
    assert refusals["since"].startswith("2026-03-20")
    [saved] = [one for one in guarded.json("snapshot", "list")["snapshots"] if "refused" in one["summary"]]
    guarded.guardian("recover", "--to", saved["id"], "--yes")
    assert guarded.read("memory/permanent/prices.md") == "# Prices\n"


def test_every_guard_is_known_to_have_run(guarded):
    guards = guarded.json("hook", "status")["guards"]
    assert [one["guard"] for one in guards if one["last_ran"]] == ["commit", "agent", "watch"]
    assert [one["guard"] for one in guards if one["is_on"]] == ["commit", "agent"]


def test_the_agent_hook_goes_on_from_where_it_had_judged(guarded):
    assert notes_named(tell_agent_hook(guarded, "PostToolBatch")["additionalContext"]) == {CLASSES}


def test_the_agent_hook_knows_its_branch_and_takes_a_switch_for_no_loss(guarded):
    guarded.git("checkout", "-qb", "side")
    guarded.git("rm", "-q", "memory/permanent/shelves.md")
    guarded.git("commit", "-q", "--no-verify", "-m", "Work")
    for _ in range(2):
        guarded.git("checkout", "-q", "-")
    assert notes_named(tell_agent_hook(guarded, "PostToolBatch")["additionalContext"]) == {CLASSES}


def test_the_watcher_goes_on_from_where_it_had_judged(guarded):
    guarded.write({TOOLS: "# Tools\n"})  # so that it has a first message, after which it stops itself
    command = [*GUARDIAN, "watch", "--notify", "cat > /dev/null; kill $PPID"]
    done = subprocess.run(command, cwd=guarded.root, capture_output=True, text=True, timeout=60, check=True)
    assert notes_named(done.stdout) == {CLASSES, TOOLS}


def test_a_write_that_was_refused_goes_through_when_it_is_made_again(guarded):
    assert "permissionDecision" not in before_a_write(guarded, TOOLS, "# Tools\n")
    assert before_a_write(guarded, TOOLS, "# Other tools\n")["permissionDecision"] == "deny"


def test_a_session_starts_with_the_damage_that_stands(guarded):
    answer = tell_agent_hook(guarded, "SessionStart", source="startup")
    assert notes_named(answer["additionalContext"]) == {KILNS, ORDERS, CLASSES}


def test_the_hook_scripts_still_mend_a_commit_and_notify(guarded):
    guarded.write({STUDIO: log("A") + f"- Key {token()}\n"}).try_commit("--", STUDIO)
    committed = guarded.git("show", f"HEAD:{STUDIO}")
    assert "twelve bowls" in committed
    assert "Section A" in committed
    assert token() not in committed
    assert token() in guarded.read("memory/permanent/credentials.env")
    assert STUDIO in guarded.read(".git/told")


def test_the_hook_scripts_keep_their_options_when_installed_again_and_can_be_removed(guarded):
    guarded.guardian("hook", "install")
    status = guarded.json("hook", "status")
    assert status["mend"]
    assert status["notify"] == "cat >> .git/told"
    guarded.guardian("hook", "uninstall")
    assert not (guarded / ".git/hooks/pre-commit").exists()


def test_a_session_that_was_archived_unreviewed_is_still_offered(guarded):
    assert {session["path"] for session in guarded.json("promote")["sessions"]} == {WHEEL, FAIR}


def test_an_unfinished_review_keeps_its_choices(guarded):
    guarded.guardian("promote", FAIR, "--yes", "--reviewer", "false")  # which fails if it is asked
    assert "muddy" in guarded.read("memory/permanent/lessons.md")
    assert not (guarded / "memory/permanent/business-strategy.md").exists()


def test_a_batch_that_was_handed_out_can_still_be_answered(guarded):
    answer = {"review": "0d35a29048e3", "keep": [{"id": 1, "category": "todo"}]}
    guarded.guardian("promote", "--apply", "-", "--yes", stdin=json.dumps(answer))
    assert "replace the belt" in guarded.read("memory/permanent/open-tasks.md")


#: As much of OpenClaw as its plugin uses. It prints the answers to two writes, a result and a heartbeat.
OPENCLAW = """
const [plugin, workspace, log, note] = process.argv.slice(1), on = {};
(await import(plugin)).default.register({
  runtime: { agent: { resolveAgentWorkspaceDir: () => workspace } },
  on: (event, handler) => (on[event] = handler),
  registerAgentToolResultMiddleware: (handler) => (on.result = handler),
});
const write = (path) => on.before_tool_call({ toolName: "write", params: { path, content: "- New.\\n" } });
const result = await on.result({ toolCallId: "1", result: { content: [] } });
const heartbeat = await on.heartbeat_prompt_contribution({});
console.log(JSON.stringify({ result, heartbeat, log: await write(log), note: await write(note) }));
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_installed_openclaw_plugin_still_reports_merges_and_refuses(guarded, home):
    write_files(Workspace(home), HERE / "0.2.0/openclaw-plugin.json")
    plugin = (home / ".openclaw/guardian-plugin/index.js").as_uri()
    command = ["node", "--input-type=module", "-e", OPENCLAW, plugin, guarded.root, STUDIO, TOOLS]
    answers = json.loads(guarded.run(command).stdout)
    assert CLASSES in answers["result"]["result"]["content"][0]["text"]
    assert KILNS in answers["heartbeat"]["appendContext"]
    assert "twelve bowls" in answers["log"]["params"]["content"]
    assert "- New." in answers["log"]["params"]["content"]
    assert answers["note"]["block"]
