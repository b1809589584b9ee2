"""What release 0.1.0 stored opens whole. The folder beside this file is a workspace as that release left it.

Its repository and snapshot store are fast-import streams, and files.json holds every other file. Nothing
there is ever written again: a later format gets a folder of its own.
"""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import token

RELEASE = Path(__file__).parent / "0.1.0"
STORE = ".git/guardian/cb85967aba8093d3.git"
GLAZES, DECISIONS = "memory/permanent/glazes.md", "memory/permanent/decisions.md"
MARKET = "memory/sessions/session_2026-01-03_market.md"
NEW_SESSION = "memory/sessions/session_2026-01-04_more.md"


@pytest.fixture
def old(ws, home, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    ws.git("fast-import", "--quiet", stdin=(RELEASE / "commits.fast-import").read_text())
    ws.git("reset", "-q")
    ws.git("init", "-q", "--bare", STORE)
    ws.git("fast-import", "--quiet", cwd=STORE, stdin=(RELEASE / "snapshots.fast-import").read_text())
    for path, file in json.loads((RELEASE / "files.json").read_bytes()).items():
        (ws.write({path: file["text"]}) / path).chmod(int(file["mode"], 8))
    key = hashlib.sha256(os.fsencode(ws / "memory")).hexdigest()[:16]
    for name, folder in (("reads.json", ".local/state"), ("keyword-1.sqlite", ".cache")):
        (home / folder / "memory-guardian" / key).mkdir(parents=True)
        shutil.copy(RELEASE / name, home / folder / "memory-guardian" / key)
    return ws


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
    assert archived.count("[CREDENTIAL_1 in credentials.env]") == 1
    assert token() not in archived


def test_the_hook_scripts_pass_the_confirmed_deletion_and_stop_a_loss(old):
    assert old.json("hook", "status")["installed"]
    old.stage({}).try_commit()
    assert "Guardian-Allow: lost-content" in old.git("log", "-1")
    assert "lost-content" in old.stage({GLAZES: "# Glazes\n"}).try_commit(code=1).said


def test_the_agent_settings_still_report_a_loss(old):
    [group] = json.loads(old.read(".claude/settings.json"))["hooks"]["PostToolUse"]
    old.write({GLAZES: "# Glazes\n"})
    payload = {
        "hook_event_name": "PostToolUse",
        "cwd": str(old.root),
        "tool_name": "Write",
        "tool_input": {"file_path": str(old / GLAZES)},
    }
    said = old.run(["sh", "-c", group["hooks"][0]["command"]], stdin=json.dumps(payload)).stdout
    assert "lost-content" in json.loads(said)["hookSpecificOutput"]["additionalContext"]


def test_init_upgrades_the_agent_settings(old):
    old.guardian("init", "--agent", "claude-code", "--yes")
    assert "guardian" not in old.read(".claude/settings.json")
    assert "PreToolUse" in json.loads(old.read(".claude/settings.local.json"))["hooks"]


def test_recorded_reads_and_the_search_index_are_used(old):
    sources = {file["path"]: file["source"] for file in old.json("status")["decay"]["files"]}
    assert sources[GLAZES] == "read"
    assert [result["path"] for result in old.json("search", "celadon")["results"]][:1] == [GLAZES]


def test_fix_compacts_promoted_entries_and_keeps_their_facts_and_dates(old):
    old.guardian("fix", "--yes", "--select", "bulky-entry")
    fact = "Decided to fire the kiln on Tuesdays only, because power is cheaper then."
    assert old.read(DECISIONS) == f"# Decisions\n- Kiln: {fact} (from session_2026-01-01_kiln.md)\n"
    old.stage({}).try_commit()
