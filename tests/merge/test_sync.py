"""`guardian sync` between home folders, through a bare repository."""

import random
import subprocess
from functools import partial

import pytest
from interrupt import interrupt
from machines import Machine
from support import Workspace, bullets, sentence, token

GLAZE = "# Glaze\n\n" + bullets("glaze", 8)
START = {"MEMORY.md": "- [Glaze](glaze.md) - recipes\n", "glaze.md": GLAZE}


@pytest.fixture
def remote(tmp_path):
    bare = Workspace(tmp_path / "remote.git")
    bare.git("init", "-q", "--bare")
    return bare


@pytest.fixture
def pair(tmp_path, remote):
    """Two machines that have synced one project's memory."""
    one, two = Machine(tmp_path / "one"), Machine(tmp_path / "two")
    one.project("pottery")
    two.project("pottery", "git@example.invalid:Me/pottery")
    one.memory().write(START)
    for machine in (one, two):
        machine.guardian("sync", remote.root, "--yes")
    return one, two


def add(machine, line, path="glaze.md"):
    with (machine.memory() / path).open("a") as note:
        note.write(f"- {line}\n")


def sync(*machines, code=0):
    return [machine.guardian("sync", code=code) for machine in machines][-1]


def sent_text(remote):
    return remote.git("log", "-p", "--all")


def test_the_first_run_shows_what_it_would_send_and_asks(tmp_path, remote):
    one = Machine(tmp_path / "one")
    one.project("pottery")
    one.memory().write(START)
    declined = one.guardian("sync", remote.root, stdin="n\n", code=2)
    assert "pottery: would send 2 notes: MEMORY.md, glaze.md" in declined.stdout
    assert sent_text(remote) == ""
    assert "No remote has been set" in sync(one, code=2).stderr
    one.guardian("sync", remote.root, stdin="y\n")
    assert "1 memory is up to date" in sync(one).stdout


def test_both_machines_additions_arrive_and_one_undo_takes_a_sync_back(pair):
    one, two = pair
    assert two.notes() == START
    add(one, "Cobalt is on order.")
    add(two, "Tenmoku runs when it is thick.")
    before = two.notes()
    sync(one, two)
    two.guardian("undo", "--yes")
    assert two.notes() == before
    sync(two, one)
    assert one.notes() == two.notes()
    assert one.notes()["glaze.md"] == GLAZE + "- Cobalt is on order.\n- Tenmoku runs when it is thick.\n"


def test_memory_waits_for_its_project_which_may_be_at_another_path(pair, tmp_path, remote):
    three = Machine(tmp_path / "three")
    assert "example.invalid/me/pottery" in three.guardian("sync", remote.root, "--yes").stdout
    assert not (three.home / ".claude").exists()
    three.project("studio", "https://example.invalid/me/pottery")
    sync(three)
    assert three.notes("studio") == START


def test_a_project_without_a_url_is_known_by_its_name(pair):
    for machine, folder in zip(pair, ("kiln", "oven"), strict=True):
        machine.project(folder).git("remote", "remove", "origin")
    one, two = pair
    one.memory("kiln").write(START)
    assert "sync --name NAME" in sync(one).stdout
    one.guardian("sync", "--name", "firing", cwd="kiln")
    two.guardian("sync", "--name", "Firing", cwd="oven")
    assert two.notes("oven") == START


def test_in_a_true_conflict_the_local_text_stays_and_check_reports_the_other(pair):
    one, two = pair
    add(one, "Fire to cone 6.")
    sync(one, two)
    for machine, cone in ((one, "8"), (two, "10")):
        machine.memory().write({"glaze.md": GLAZE + f"- Fire to cone {cone}.\n"})
    sync(one)
    assert "two machines changed the same text" in sync(two, code=1).stdout
    assert two.notes()["glaze.md"] == GLAZE + "- Fire to cone 10.\n"
    sync(one)
    for machine in pair:
        assert 'another machine has "Fire to cone 8."' in machine.guardian("check", cwd="pottery").stdout
    next(two.memory().root.glob("archive/conflicts/*.md")).unlink()
    sync(two, one)
    assert "No problems found" in one.guardian("check", cwd="pottery").stdout


def test_no_secret_is_sent(pair, remote):
    one, two = pair
    add(one, f"The shop's key is {token()}")
    assert "holds a credential" in sync(one, code=1).stdout
    one.guardian("fix", "--yes", cwd="pottery")
    sync(one, two)
    assert "[CREDENTIAL_" in two.notes()["glaze.md"]
    assert token() not in sent_text(remote)
    assert "b/claude-code/example.invalid+me+pottery/permanent/credentials.env" not in sent_text(remote)


def test_a_loss_is_not_spread_until_it_is_accepted(pair):
    one, two = pair
    one.memory().write({"glaze.md": "# Glaze\n\n- All new.\n"})
    assert "it has lost text" in sync(one, code=1).stdout
    sync(two)
    assert two.notes() == START
    one.guardian("recover", "--accept", "--yes", cwd="pottery")
    sync(one, two)
    assert two.notes()["glaze.md"] == "# Glaze\n\n- All new.\n"
    assert "Nothing is missing" in two.guardian("recover", cwd="pottery").stdout


def test_offline_or_refused_nothing_is_lost(pair, remote):
    one, two = pair
    add(one, "Cobalt is on order.")
    away = remote.root.rename(remote.root.with_name("away"))
    assert "could not be reached" in sync(one, code=2).stderr
    away.rename(remote.root)
    remote.write({"hooks/pre-receive": "#!/bin/sh\nexit 1\n"})
    (remote / "hooks/pre-receive").chmod(0o755)
    assert "did not take the changes" in sync(one, code=2).stderr
    remote.write({"hooks/pre-receive": None})
    sync(one, two)
    assert two.notes()["glaze.md"] == GLAZE + "- Cobalt is on order.\n"


def test_a_projects_own_repository_is_refused_as_the_remote(pair, ws):
    ws.commit({"app.py": "print(1)\n"})
    assert "holds other files" in pair[0].guardian("sync", ws.root, "--yes", code=2).stderr


@pytest.mark.parametrize("action", ["kill", "append"])
def test_a_kill_or_an_agent_writing_at_any_step_loses_nothing(pair, action):
    one, two = pair
    for step in range(1, 30):
        add(one, sentence(("one", step)))
        add(two, sentence(("two", step)))
        sync(one)
        how = action if action == "kill" else f"append:{two.memory() / 'glaze.md'}"
        done = two.guardian("sync", code=None, prepare=partial(interrupt, step, how))
        sync(two)
        if "INTERRUPTED" not in done.stderr:
            break
    sync(one)
    assert 3 < step < 29
    assert one.notes() == two.notes()
    added = [f"- {sentence((name, n))}" for name in ("one", "two") for n in range(1, step + 1)]
    added += ["- A line from the agent."] * (step - 1) * (action == "append")
    assert sorted(one.notes()["glaze.md"].splitlines()) == sorted(GLAZE.splitlines() + added)


@pytest.mark.parametrize("seed", range(2))
def test_three_machines_converge_in_any_order(pair, tmp_path, remote, seed):
    three = Machine(tmp_path / "three")
    three.project("pottery")
    three.guardian("sync", remote.root, "--yes")
    machines, chance, written = [*pair, three], random.Random(seed), []
    for step in range(30):
        machine = chance.choice(machines)
        if chance.random() < 0.4:
            sync(machine)
        else:
            written.append(f"- {sentence((seed, step))}")
            add(machine, written[-1][2:], chance.choice(("glaze.md", "kiln.md", "MEMORY.md")))
    sync(*machines, *machines[:2])
    assert machines[0].notes() == machines[1].notes() == three.notes()
    lines = "".join(three.notes().values()).splitlines()
    assert sorted(lines) == sorted("".join(START.values()).splitlines() + written)


def test_memory_in_a_repository_is_left_to_git(pair):
    workspace = Workspace(pair[0].home / ".openclaw/workspace")
    workspace.git("init", "-q")
    workspace.commit({"SOUL.md": "# Soul\n", "MEMORY.md": GLAZE, "memory/kiln.md": GLAZE})
    assert "Pull and push there" in sync(pair[0]).stdout


def test_a_deletion_is_named_as_one(pair):
    one, two = pair
    add(one, "[Kiln](kiln.md)", "MEMORY.md")
    one.memory().write({"kiln.md": "- Cone 6.\n"})
    sync(one, two)
    (one.memory().write(START) / "kiln.md").unlink()
    assert "sent the deletion of 1 note: kiln.md" in sync(one).stdout
    assert "received the deletion of 1 note: kiln.md" in sync(two).stdout


def test_a_forgotten_statement_that_another_machine_reworded_is_named(pair):
    one, two = pair
    add(one, "The owner has a small dog named Biscuit.")
    sync(one, two)
    two.memory().write({"glaze.md": GLAZE + "- The owner has a small dog named Biscuit, a beagle.\n"})
    one.guardian("forget", "biscuit", "--all", "--yes")
    sync(one)
    assert "a forgotten statement is in glaze.md, in other words" in sync(two).stdout


def test_a_lock_that_a_killed_git_left_in_the_store_stops_nothing(pair):
    one, two = pair
    [refs] = two.home.root.glob("**/snapshots.git/refs/snapshots")
    (refs / f"{max(int(ref.name) for ref in refs.iterdir()) + 1}.lock").touch()
    add(one, "Rum is for the glaze party.")
    sync(one, two)
    assert "Rum" in two.memory().read("glaze.md")


def test_emptying_the_remote_also_empties_the_copy_of_its_history(pair, remote):
    one, _ = pair
    add(one, "The Quillon offer is forty thousand.")
    sync(one)
    one.guardian("forget", "quillon", "--all", "--yes", "--purge")
    sync(one)
    remote.git("update-ref", "-d", "refs/heads/main")
    sync(one)
    [mirror] = one.home.root.glob("**/mirror.git")
    dump = subprocess.check_output(
        ["git", f"--git-dir={mirror}", "cat-file", "--batch-all-objects", "--batch"]
    )
    assert b"Quillon" not in dump
