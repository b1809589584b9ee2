"""Kills, a full disk, an agent that writes meanwhile and two runs at once lose no byte."""

import itertools
import os
import random
import resource
import shutil
import signal
import subprocess
from functools import partial

import pytest
from interrupt import interrupt
from support import GUARDIAN, LOG, Workspace, bullets, log, sections, sentence, token

OLD = "memory/2026-01-01.md"
LESSONS = "memory/permanent/lessons.md"
FACT = "Lesson learned: always wait for the backup before migrating"
COMMANDS = {"recover": ["recover", "--to", "HEAD~1", "--yes"], "promote": ["promote", "--yes", "--delete"]}


@pytest.fixture
def busy(ws):
    ws.commit(
        {"SOUL.md": "", "MEMORY.md": log("M"), LOG: log("A"), "memory/b.md": log("B"), LESSONS: "# Lessons\n"}
    )
    ws.commit({LOG: log("C"), "memory/b.md": None, OLD: f"- {FACT}\n", ".gitignore": "*-02.md\n"})
    return ws.write(
        {"memory/2026-01-02.md": f"- Decided to bill monthly for every customer\n- Key {token()}\n"}
    )


def at_each_step(ws, action, command):
    for step in itertools.count(1):
        copy = Workspace(shutil.copytree(ws.root, ws.root.with_name(f"copy{step}")))
        done = copy.guardian(*command, code=None, prepare=partial(interrupt, step, action))
        if "INTERRUPTED" not in done.stderr:
            assert step > 5
            return
        yield copy, done


@pytest.mark.parametrize("name", COMMANDS)
def test_after_a_kill_the_next_run_says_so_and_undo_is_exact(busy, name):
    before = busy.state()
    for copy, _ in at_each_step(busy, "kill", COMMANDS[name]):
        if copy.state() != before:
            assert "did not finish" in copy.guardian("check", code=None).stdout
            copy.guardian("undo", "--yes")
        assert copy.state() == before


@pytest.mark.parametrize("name", COMMANDS)
def test_after_a_kill_running_it_again_finishes_it(busy, name):
    clean = Workspace(shutil.copytree(busy.root, busy.root.with_name("clean")))
    clean.guardian(*COMMANDS[name])
    for copy, _ in at_each_step(busy, "kill", COMMANDS[name]):
        copy.guardian(*COMMANDS[name])
        assert copy.state() == clean.state()
        assert "did not finish" not in copy.guardian("check", code=None).stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_a_failed_write_leaves_all_or_nothing(busy, name):
    before = busy.state()
    clean = Workspace(shutil.copytree(busy.root, busy.root.with_name("clean")))
    clean.guardian(*COMMANDS[name])
    for copy, done in at_each_step(busy, "fail", COMMANDS[name]):
        assert done.returncode in (0, 2)
        assert copy.state() in (before, clean.state())


@pytest.mark.parametrize(("name", "path"), [("recover", LOG), ("promote", OLD), ("promote", LESSONS)])
def test_a_line_that_an_agent_appends_meanwhile_survives(busy, name, path):
    for copy, done in at_each_step(busy, f"append:{path}", COMMANDS[name]):
        assert "A line from the agent" in copy.read(path)
        assert done.returncode == 0 or path in done.stderr
        assert FACT in copy.read(LESSONS) or name == "recover" or FACT in copy.read(OLD)


def test_writing_through_a_handle_that_stayed_open_is_kept_and_reported(busy):
    with (busy / LOG).open("a") as handle:
        busy.guardian(*COMMANDS["recover"])
        handle.write("- Late.\n")
    (notice,) = busy.json("recover")["notices"]
    assert (busy / notice.rpartition(" ")[2]).read_text().endswith("- Late.\n")


def test_a_real_file_size_limit(busy):
    busy.commit({LOG: bullets("big", 3000)})
    busy.commit({LOG: ""})
    before = busy.state()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    # Under this limit Python would leave truncated bytecode files, which break every later test.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [*GUARDIAN, *COMMANDS["recover"]], cwd=busy.root, env=variables, preexec_fn=limit, capture_output=True
    )
    assert (done.returncode, busy.state()) == (2, before)


def start(ws, *args):
    return subprocess.Popen(
        [*GUARDIAN, *args],
        cwd=ws.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def wait_for(process, text):
    said = b""
    while text not in said:
        said += (chunk := os.read(process.stderr.fileno(), 4096))
        assert chunk, said


def test_two_runs_at_once_store_each_fact_once(busy):
    runs = [start(busy, *COMMANDS["promote"]) for _ in range(2)]
    assert sorted(run.communicate() and run.returncode for run in runs) in ([0, 0], [0, 2])
    assert busy.read(LESSONS).count(FACT) == 1


@pytest.mark.parametrize("path", [OLD, LESSONS])
def test_a_change_while_the_question_waits_stops_the_run(busy, path):
    run = start(busy, "promote")
    run.stdin.write(b"a\n")
    run.stdin.flush()
    wait_for(run, b"Save these")
    before = busy.write({path: busy.read(path) + "- New.\n"}).state()
    assert path.encode() in run.communicate(b"y\nd\n")[1]
    assert (run.returncode, busy.state()) == (2, before)


def test_ctrl_c_at_a_prompt(busy):
    before, run = busy.state(), start(busy, "promote")
    wait_for(run, b"Enter accept")
    run.send_signal(signal.SIGINT)
    assert (run.wait(30), b"Traceback" in run.stderr.read(), busy.state()) == (130, False, before)


@pytest.mark.parametrize("seed", range(8))
def test_apply_matches_the_preview_and_undo_restores_every_byte(ws, seed):
    chance = random.Random(seed)
    names = [
        "MEMORY.md",
        *(
            f"memory/{layer}/{name}.md"
            for layer in ("permanent", "sessions")
            for name in ("2026-01-01", "b c", "日")
        ),
    ]

    def edits():
        def text():
            lines = [
                chance.choice(["## ", "- Decided to ", "", "  - "]) + sentence(chance.randrange(60))
                for _ in range(chance.randrange(9))
            ]
            return (
                chance.choice(["\n", "\r\n"])
                .join(lines)
                .encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
            )

        return {
            name: None if (ws / name).exists() and chance.random() < 0.2 else text()
            for name in chance.sample(names, 4)
        }

    ws.commit({"memory/permanent/keep.md": "x\n"} | edits())
    ws.commit(edits())
    before = ws.stage(edits()).write(edits()).state()
    for command in ("recover --to HEAD~1", "recover --lost", "reindex", "promote --apply - --archive"):
        document = ws.guardian("promote", "--format", "json").stdout if "promote" in command else ""
        preview = ws.guardian(*command.split(), "--dry-run", "-v", stdin=document).stdout
        assert ws.state() == before
        done = ws.guardian(*command.split(), "--yes", stdin=document).stdout
        after = ws.files()
        changed = {path for path in {*after, *before[0]} if after.get(path) != before[0].get(path)}
        previewed = {
            path
            for line in preview.splitlines()
            if line.startswith(("  create", "  change", "  remove", "  move"))
            for path in line.split(" ", 3)[3].partition(" (")[0].split(" -> ")
        }
        assert changed == previewed
        if "Done." in done:
            ws.guardian("undo", "--yes")
        assert ws.state() == before


def test_an_undo_that_was_killed_is_finished_and_goes_no_further_back(busy):
    busy.guardian(*COMMANDS["recover"])
    between = busy.files()
    busy.write({OLD: f"- {FACT}\n"}).guardian("promote", OLD, "--yes")
    for copy, _ in at_each_step(busy, "kill", ["undo", "--yes"]):
        copy.guardian("undo", "--yes")
        assert copy.write({OLD: None}).files() == between


def test_ctrl_c_just_after_any_step_of_a_split_leaves_every_line_on_the_disk(ws):
    ws.commit({"MEMORY.md": "- [Big](big.md)\n", "big.md": "# Big\n" + sections("ABCD", each=150)})
    lines = set(ws.read("big.md").splitlines()[1:])
    for copy, *_ in at_each_step(ws, "ctrl-c", ["fix", "--yes"]):
        assert lines <= {line for note in copy.root.glob("**/*.md") for line in note.read_text().splitlines()}
