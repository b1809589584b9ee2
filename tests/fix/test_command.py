"""`guardian fix` on real repositories."""

import random
import shlex

import pytest
from support import DECISION, DECISIONS, log, sections, sentence, token

OLD = "memory/2026-01-05.md"


@pytest.fixture
def mess(hooked):
    memory = "# Memory\n" + sections([f"Trip {day} January 2026" for day in range(1, 9)], 45)
    hooked.commit(
        {
            "MEMORY.md": memory.replace(".\n- ", ". And "),
            OLD: f"# Day\n\n- {DECISION}\n",
            "memory/kiln.md": f"# Kiln\n\n- Key {token()}\n",
        }
    )
    return hooked


def test_from_a_mess_to_health_and_back(mess):
    before = mess.state()
    assert "guardian fix" in mess.guardian("check", code=1).stdout.splitlines()[-1]
    preview = mess.guardian("fix", "--dry-run").stdout
    assert (mess.state(), len(preview.splitlines()) <= 24, token() in preview) == (before, True, False)
    report = mess.json("fix", "--yes", code=0)
    assert (report["before"]["errors"], report["after"]["errors"], report["left"]) == (2, 0, [])
    assert (mess.findings(), mess.json("fix", "--yes")["changes"]) == ([], [])
    mess.guardian("undo", "--yes")
    assert mess.state() == before


@pytest.mark.parametrize("commits", [True, False])
def test_the_commit_that_follows_passes_the_hook(mess, commits):
    mess.guardian("fix", "--yes", *(["--commit"] if commits else []))
    if not commits:
        mess.stage({}).try_commit()
    assert mess.git("status", "--short") == ""
    assert not any(event["still_missing"] for event in mess.json("recover")["events"])


def test_a_kind_of_fix_can_be_left_out(mess):
    left = mess.json("fix", "--yes", "--ignore", "stale-session")["left"]
    assert [(finding["rule"], finding["fixable"]) for finding in left] == [("stale-session", True)]


def test_a_session_archived_unreviewed_stays_on_offer_and_is_never_deleted(mess):
    mess.guardian("fix", "--yes")
    mess.guardian("promote", "--yes", "--delete")
    assert DECISION in mess.read(DECISIONS)
    assert DECISION in mess.read("memory/archive/2026-01-05.md")
    assert mess.json("promote")["sessions"] == []


def test_a_fix_that_cannot_be_written_is_left_and_the_rest_is_done(mess):
    (mess / "memory/archive").symlink_to("/nowhere")
    assert "symbolic link" in mess.guardian("fix", "--yes").stdout
    assert [finding.rule for finding in mess.findings() if finding.fixable] == ["stale-session"]


def test_a_log_that_has_just_lost_text_is_not_archived(hooked):
    hooked.commit({OLD: log("X")})
    assert hooked.write({OLD: log("Y")}).json("fix", "--yes")["changes"] == []


def test_all_memories_at_a_root_are_one_fix_and_one_undo(ws):
    ws.commit(
        {f".claude/agent-memory/{name}/{file}": "# x\n" for name in "ab" for file in ("MEMORY.md", "n.md")}
    )
    before = ws.state()
    assert len(ws.json("fix", "--yes")["changes"]) == 2
    ws.guardian("undo", "--yes")
    assert ws.state() == before


def test_the_layout_is_the_same_afterwards(ws):
    ws.commit({OLD: "- x\n"})
    ws.guardian("fix", "--yes")
    assert ws.json("check")["layout"] == "openclaw"


def test_a_stale_path_is_one_that_existed_when_the_line_was_written(ws):
    lines = "- Routes are in `src/old.py`\n- Run `tools/gone.sh` first\n- See `src/never.py`\n"
    ws.commit(
        {
            "MEMORY.md": f"[[2026-01-01-review]]\n{lines}",
            "2026-01-01-review.md": lines,
            "src/old.py": log("A"),
            "tools/gone.sh": "x",
        }
    )
    ws.commit({"src/old.py": None, "src/new.py": log("A"), "tools/gone.sh": None})
    ws.commit({"MEMORY.md": ws.read("MEMORY.md") + "- We did away with `tools/gone.sh`\n"})
    assert [(f.path, f.line, f.fixable) for f in ws.findings("stale-path")] == [
        ("MEMORY.md", 2, True),
        ("MEMORY.md", 3, False),
    ]
    ws.guardian("fix", "--yes")
    assert "`src/new.py`" in ws.read("MEMORY.md")
    ws.git("clone", "-q", "--depth=1", f"file://{ws.root}", "../shallow")
    assert ws.json("-C", "../shallow", "check", "--select", "stale-path")["findings"] == []


def test_a_link_follows_a_rename_that_git_saw(ws):
    ws.commit({"MEMORY.md": "- [A](a.md)\n", "a.md": log("A")})
    ws.commit({"a.md": None, "b.md": log("A")})
    ws.guardian("fix", "--yes")
    assert ws.read("MEMORY.md") == "- [A](b.md)\n"


def test_a_note_that_a_root_file_names_is_no_orphan(ws):
    assert (
        ws.write(
            {"SOUL.md": "", "memory/aims.md": "x\n", "GOALS.md": "Read memory/aims.md daily.\n"}
        ).findings()
        == []
    )


def test_sixty_references_to_one_missing_file_are_one_entry(plain):
    plain.write({f".serena/memories/{n}.md": "Follow [the steps](gone.md).\n" for n in range(60)})
    assert plain.guardian("check").stdout.count("gone.md is missing (60 references)") == 1


def test_memory_that_the_last_commit_deleted_is_said_to_be_gone(ws):
    ws.commit({"memory-bank/projectbrief.md": log("A"), "a.py": ""})
    ws.git("rm", "-rq", "memory-bank")
    ws.commit({})
    [finding] = ws.findings()
    ws.guardian(*shlex.split(finding.hint.partition("guardian ")[2]), "--yes")
    assert ws.read("memory-bank/projectbrief.md") == log("A")


def scrambled_note(chance):
    def block():
        line = sentence(chance.randrange(4_000))
        return chance.choices(
            [
                f"- {line}\n",
                f"\n## {line[:20]}\n\n",
                f"\n### {line[:13]}\n",
                f"\n{line}\n\n",
                f"```\n{line}\n```\n",
                f"  - {line}\n",
            ],
            [30, 2, 1, 2, 1, 3],
        )[0] * chance.choice([1] * 30 + [3])

    text = "# Title\n\n" + "".join(block() for _ in range(chance.choice([5, 150, 400])))
    return text.replace("\n", chance.choice(["\n", "\n", "\r\n"]))


@pytest.mark.parametrize("seed", range(6))
def test_no_line_is_lost_and_undo_is_exact(ws, seed):
    chance = random.Random(seed)
    paths = (
        ["SOUL.md", "USER.md", OLD, "memory/a.md"]
        if seed % 2
        else ["a.md", "b c.md", "sessions/2026-01-01.md"]
    )
    ws.commit({path: scrambled_note(chance) for path in ["MEMORY.md", *paths]})
    before = ws.state()

    def lines():
        return {line.strip() for data, _ in ws.files().values() for line in data.splitlines()}

    had, rules_before = lines(), {finding.rule for finding in ws.findings()}
    ws.guardian("fix", "--yes")
    assert had <= lines()
    assert (
        {finding.rule for finding in ws.findings() if not finding.fixable}
        == {f.rule for f in ws.findings()}
        <= rules_before
    )
    ws.guardian("undo", "--yes")
    assert ws.state() == before


def test_leaving_out_stale_sessions_leaves_them_whatever_else_would_archive_them(plain):
    plain.write({"MEMORY.md": "# M\n", "memory/2026-01-01.md": "x\n" * 3_000})
    assert plain.json("fix", "--yes", "--ignore", "stale-session")["changes"] == []
