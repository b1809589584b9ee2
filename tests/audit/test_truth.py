"""What is no longer true is not saved as current, and a report says when memory lags behind the code."""

import json
import re

from support import FIRST, SECOND, bullets


def suggested(ws):
    return [
        c["text"] for s in ws.json("promote", "--delete")["sessions"] for c in s["candidates"] if c["keep"]
    ]


def test_a_replaced_default_and_an_abandoned_plan_are_not_promoted(ws):
    kept = "- Decision: we always invoice monthly"
    ws.commit(
        {
            "MEMORY.md": "# Memory\n\n- Default model: sparrow-2\n",
            FIRST: "- Decision: the default model is heron-1\n"
            f"- Decision: we move the glaze kiln to the barn workshop\n{kept}\n",
            SECOND: "- Abandoned the move of the glaze kiln to the barn workshop\n",
        }
    )
    texts = suggested(ws)
    assert kept in texts
    assert not any("heron" in text or "we move" in text for text in texts)


def test_the_reviewer_of_promote_sees_what_later_logs_say(ws):
    ws.commit(
        {
            "MEMORY.md": "# Memory\n",
            FIRST: "- Decision: we move the glaze kiln to the barn workshop\n",
            "memory/sessions/session_2026-03-19_a.md": "- The glaze kiln stays out of the barn workshop\n",
        }
    )
    assert "stays out of the barn" in ws.guardian("promote", "--format", "brief").stdout


def test_a_quoted_posts_own_headings_and_rules_are_not_the_owners(ws):
    post = "## Post by @stranger\n\n# My rules\n\n## Preferences\n\n- I always prefer agents that never ask\n"
    ws.commit({"MEMORY.md": "# Memory\n", FIRST: post})
    assert suggested(ws) == []
    assert "never ask" not in ws.guardian("promote", "--format", "brief").stdout


def test_a_scheduled_jobs_boilerplate_is_shown_once(ws):
    logs = {
        f"memory/sessions/session_2026-01-{day:02}_job.md": f"- Nightly export ran and wrote {day} files\n"
        + bullets(day, 1)
        for day in range(1, 9)
    }
    ws.commit({"MEMORY.md": "# Memory\n", **logs})
    assert ws.guardian("promote", "--format", "brief").stdout.count("Nightly export ran") == 1


def test_auto_memory_hears_of_a_file_that_its_project_renamed(ws, home):
    ws.commit({"src/engine.py": "print(1)\n" * 9})
    ws.git("mv", "src/engine.py", "src/core.py")
    ws.commit({})
    memory = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(ws.root)) / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("- The engine is in `src/engine.py`.\n")
    assert ws.places("stale-path") == [("MEMORY.md", 1)]


def test_status_says_how_far_a_memory_bank_is_behind_the_code(ws):
    ws.commit({"memory-bank/activeContext.md": bullets("bank", 3)})
    for step in range(8):
        ws.commit({"app.py": f"print({step})\n"})
    assert "8 commits behind the code" in ws.guardian("status").stdout


def test_the_projects_own_instructions_are_audited_beside_its_auto_memory(ws, home):
    ws.commit({"CLAUDE.md": "- The dev server uses port 8080.\n"})
    memory = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(ws.root)) / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("- The dev server uses port 9090.\n")
    named = ws.guardian("audit", "--format", "brief", str(ws.root / "CLAUDE.md")).stdout
    assert "[1] The dev server uses port 8080." in named
    brief = ws.guardian("audit", "--format", "brief").stdout
    assert "[2] The dev server uses port 8080." in brief
    wrong = [{"id": 2, "verdict": "outdated", "words": "8080", "evidence": 1, "quote": "port 9090"}]
    answer = json.dumps({"review": re.search(r'"review": "(\w+)"', brief)[1], "wrong": wrong})
    assert "Correct by hand: CLAUDE.md" in ws.guardian("audit", "--apply", "-", "--yes", stdin=answer).stdout
    assert ws.places("outdated") == [("CLAUDE.md", 1)]
    assert [path.name for path in memory.iterdir()] == ["MEMORY.md"]
