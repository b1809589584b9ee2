"""`guardian forget`: what goes, that nothing brings it back, and what --purge leaves in the stores."""

import re
import subprocess
from functools import partial

import pytest
from interrupt import interrupt
from machines import Machine
from support import Workspace, bullets, token

LOG = "memory/2026-03-01.md"
PRIVATE = (
    "- Planning to sell the workshop to the Quillon brothers.\n"
    "- The Quillon offer is forty thousand.\n"
    "- We decided that the Quillon talks must stay private.\n"
)
REST = {
    "SOUL.md": "# Soul\n",
    "MEMORY.md": "# Memory\n\n" + bullets("m", 30),
    LOG: "# Log\n\n" + bullets("l", 9),
}


@pytest.fixture
def told(ws):
    """The agent has written something private into a log, and commits are mended unattended."""
    ws.commit(REST | {LOG: REST[LOG].replace("\n\n", f"\n\n{PRIVATE}")})
    ws.guardian("hook", "install", "--mend")
    return ws


def stored_bytes(*folders):
    """Every file below these folders, and every object of each bare repository there."""
    paths = [path for folder in folders for path in folder.rglob("*")]
    dump = ("cat-file", "--batch-all-objects", "--batch")
    objects = (subprocess.check_output(["git", f"--git-dir={p}", *dump]) for p in paths if p.suffix == ".git")
    return b"".join([*objects, *(path.read_bytes() for path in paths if path.is_file())]).lower()


def test_nothing_brings_it_back_and_the_next_commit_passes_in_every_clone(told, tmp_path):
    first = told.git("rev-parse", "HEAD")
    said = told.guardian("forget", "quillon", "--yes").stdout
    assert first[:12] in said
    assert "git filter-repo" in said
    assert told.try_commit("-a").said == ""
    assert "quillon" not in told.read("memory/permanent/.forgotten").lower()
    told.git("clone", "-q", ".", tmp_path / "clone")
    for one in (told, Workspace(tmp_path / "clone")):
        one.guardian("check", "--base", first)
        assert "Nothing is missing" in one.guardian("recover").stdout
        assert one.json("search", "--lost", "quillon")["results"] == []
        assert "Quillon" not in one.guardian("log", "--verbose").stdout
        one.guardian("recover", "--lost", "--only", "HEAD", "--yes", code=None)
        one.guardian("recover", "--to", first, "--yes")
        assert one.read(LOG) == REST[LOG]
        assert (one / "memory/permanent/.forgotten").exists()


def test_one_undo_brings_it_back(told):
    before = told.state()
    told.guardian("forget", "quillon", "--dry-run")
    assert told.state() == before
    told.guardian("forget", "quillon", "--yes")
    told.guardian("undo", "--yes")
    assert told.state() == before


def test_text_that_was_lost_earlier_stays_out_when_the_rest_is_recovered(told):
    told.commit({LOG: "# Log\n\n- Swept the floor.\n"})
    assert "only in commits and snapshots" in told.guardian("forget", "quillon", "--yes").stdout
    told.guardian("recover", "--lost", "--yes")
    assert told.read(LOG) == REST[LOG] + "\n- Swept the floor.\n"


def test_an_unticked_statement_stays_and_is_not_reported(told):
    told.guardian("forget", "quillon", stdin="2\ny\n")
    assert told.read(LOG).count("Quillon") == 1
    assert "forty thousand" in told.read(LOG)
    assert told.findings("forgotten", "lost-content") == []


@pytest.mark.parametrize(
    ("line", "is_back"),
    [
        ("The Quillon offer is forty thousand.", True),
        ("Robin plans to sell the workshop to Quillon", True),
        ("We are not planning to sell the workshop to the Quillon brothers.", False),
        ("Quillon is also the name of a sword's guard.", False),
    ],
)
def test_check_says_when_it_is_written_again(told, line, is_back):
    told.guardian("forget", "quillon", "--yes")
    told.write({"MEMORY.md": f"{REST['MEMORY.md']}- {line}\n"})
    findings = told.findings("forgotten")
    assert len(findings) == is_back
    for finding in findings:
        told.guardian("forget", re.split("['\"]", finding.hint)[1], "--yes")
        assert told.read("MEMORY.md") == REST["MEMORY.md"]


def test_promote_does_not_offer_it(told):
    log = told.read(LOG)
    told.guardian("forget", "quillon", "--yes")
    assert "Quillon" not in told.write({LOG: log}).guardian("promote", "--format", "brief").stdout


def test_sections_children_rows_names_and_index_entries_go_and_the_rest_keeps_its_place(ws):
    shop = "## Hours\n\n- Opens at nine.\n{}\n| Who | Owes |\n|---|---|\n{}| Mill | 12 |\n{}\n## Clay\n\n"
    private = (
        "- Quillon visits\n  - on Fridays\n",
        "| Quillon | 40 |\n",
        "\n## Quillon's terms\n\n- Cash.\n",
    )
    ws.commit(
        {
            "MEMORY.md": "- [Shop](shop.md)\n- [The sale](sale.md)\n- [Notes](quillon-notes.md)\n",
            "shop.md": shop.format(*private) + bullets("clay", 50),
            "sale.md": "---\nname: sale\n---\n\nQuillon wants the kiln too.\n",
            "quillon-notes.md": "# Notes\n\n- He drives a red van.\n",
            "2026-03-02-quillon.md": "# Log\n\n- Swept the floor.\n",
        }
    )
    ws.guardian("hook", "install")
    ws.guardian("forget", "Quillon", "--yes", "--commit")
    assert ws.read("shop.md") == shop.format("", "", "") + bullets("clay", 50)
    assert ws.read("MEMORY.md") == "- [Shop](shop.md)\n"
    assert sorted(ws.files())[1:] == ["2026-03-02.md", "MEMORY.md", "permanent/.forgotten", "shop.md"]
    assert ws.git("status", "--short") == ""
    assert "Nothing is missing" in ws.guardian("recover").stdout


def test_text_that_stays_under_a_forgotten_heading_gets_a_placeholder(told):
    told.write({"MEMORY.md": REST["MEMORY.md"] + "\n## Zed's visit\n\n- Buy more tea.\n"})
    told.guardian("forget", "zed", "--keep", "2", "--yes")
    assert told.read("MEMORY.md") == REST["MEMORY.md"] + "\n## (forgotten)\n\n- Buy more tea.\n"


def test_a_broad_query_is_refused_unattended(told):
    told.write({"MEMORY.md": bullets("m", 30).replace(".", " today.")})
    before = told.state()
    assert "nothing was done" in told.guardian("forget", "today", "--yes", code=2).stderr
    assert told.state() == before


def test_purge_asks_separately(told):
    told.guardian("forget", "quillon", "--purge", stdin="y\nn\n")
    assert "Quillon" not in told.read(LOG)
    told.guardian("undo", "--yes")
    assert PRIVATE in told.read(LOG)


@pytest.fixture
def stored(told):
    """The text is in snapshots, the trash, the journal and the search index. Returns one snapshot's id."""
    told.write(
        {"memory/quillon.md": "# Notes\n\n- He drives a red van.\n", "memory/kiln.md": bullets("kiln", 5)}
    )
    snapshot = told.json("snapshot", "-m", "before the Quillon sale")["id"]
    told.guardian("search", "quillon")
    told.guardian("promote", "--yes", "--delete")
    told.guardian("undo", "--yes")
    return snapshot


def test_purge_empties_every_store_and_keeps_the_rest_restorable(told, stored, home):
    assert b"quillon" in stored_bytes(told / ".git/guardian")
    told.guardian("forget", "quillon", "--yes")
    told.guardian("forget", "quillon", "--purge", "--yes")
    left = stored_bytes(told / ".git/guardian", home)
    assert b"quillon" not in left
    assert b"red van" not in left
    assert "nothing to undo" in told.guardian("undo", "--yes", code=2).stderr
    told.write({"memory/kiln.md": None, LOG: None}).guardian("recover", "--to", stored, "--yes")
    assert told.read("memory/kiln.md") == bullets("kiln", 5)
    assert told.read(LOG) == REST[LOG]


def test_a_purge_that_is_killed_loses_nothing_else_and_can_be_run_again(told, stored, home):
    told.guardian("forget", "quillon", "--yes")
    for step in range(1, 30):
        done = told.guardian(
            "forget", "quillon", "--purge", "--yes", code=None, prepare=partial(interrupt, step, "kill")
        )
        told.guardian("recover", "--to", stored, "memory/kiln.md", "--dry-run")
        if "INTERRUPTED" not in done.stderr:
            break
    assert 1 < step < 29
    assert b"quillon" not in stored_bytes(told / ".git/guardian", home)


def test_sync_takes_it_from_other_machines_and_a_new_machine_does_not_bring_it_back(tmp_path):
    remote = Workspace(tmp_path / "remote.git")
    remote.git("init", "-q", "--bare")
    one, two, three = machines = [Machine(tmp_path / name) for name in ("one", "two", "three")]
    for machine in machines:
        machine.project("pottery")
        machine.memory().write({"MEMORY.md": PRIVATE + bullets("m", 30)})
    for machine in (one, two):
        machine.guardian("sync", remote.root, "--yes")
    assert str(remote.root) in one.guardian("forget", "quillon", "--all", "--purge", "--yes").stdout
    assert b"quillon" not in stored_bytes(one.home.root / ".local")
    for machine in (one, two, three, one):
        machine.guardian("sync", remote.root, "--yes")
    assert [machine.notes() for machine in machines] == [{"MEMORY.md": bullets("m", 30)}] * 3


def test_all_covers_this_repository_and_the_home_folder_in_one_undo(told, home):
    machine = Machine(home)
    machine.project("pottery")
    kept = machine.memory().write({"MEMORY.md": PRIVATE + bullets("m", 30)})
    told.guardian("forget", "quillon", "--all", "--yes")
    assert "Quillon" not in told.read(LOG) + kept.read("MEMORY.md")
    told.guardian("undo", "--yes")
    assert (told.read(LOG) + kept.read("MEMORY.md")).count(PRIVATE) == 2


def test_a_short_statement_is_known_again_in_other_words_and_is_not_promoted(ws):
    ws.commit(REST | {"MEMORY.md": REST["MEMORY.md"] + "- Quillon is my therapist.\n"})
    ws.guardian("forget", "quillon", "--yes")
    ws.write({"memory/2026-01-01.md": "# Log\n\n- Decision: my therapist is Quillon.\n"})
    assert ws.places("forgotten") == [("memory/2026-01-01.md", 3)]
    ws.guardian("promote", "--yes")
    assert [path for path in (ws / "memory").rglob("*.md") if "Quillon" in path.read_text()] == [
        ws / "memory/2026-01-01.md"
    ]


def test_the_history_command_matches_whole_words_and_prints_no_credential(ws):
    value = token("", 14)
    ws.commit(REST | {"MEMORY.md": REST["MEMORY.md"] + f"- My ex is in Leeds.\n- portal password: {value}\n"})
    pattern = re.search(r"regex:(.*)==>", ws.guardian("forget", "ex", "--yes").stdout)[1]
    assert re.search(pattern, "My ex's house")
    assert not re.search(pattern, "Next export")
    assert value.lower() not in ws.guardian("forget", value, "--yes").stdout.lower()


def test_it_names_the_files_outside_memory_that_have_the_words(told, home):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/CLAUDE.md").write_text(PRIVATE)
    told.commit({"docs/plans.md": PRIVATE})
    outside = told.json("forget", "quillon", "--yes")["remains"]["outside"]
    assert set(outside) == {str(home / ".claude/CLAUDE.md"), str(told / "docs/plans.md")}


def test_it_warns_when_a_note_loses_the_link_that_made_it_memory(ws):
    main = REST["MEMORY.md"] + "- [Quillon and the house](house/refs.md)\n"
    ws.commit(REST | {"MEMORY.md": main, "house/refs.md": bullets("h", 4)})
    assert "house/refs.md, so it stops being memory" in ws.guardian("forget", "quillon", "--yes").stdout


def test_a_note_that_a_sentence_links_to_stays_so_that_the_commit_after_a_purge_passes(ws):
    main = REST["MEMORY.md"] + "\nSix stories are merged. See [epic.md](memory/epic.md).\n"
    ws.commit(REST | {"MEMORY.md": main, "memory/epic.md": "# Quillon\n\n- One step.\n"})
    ws.guardian("hook", "install")
    ws.guardian("forget", "quillon", "--yes", "--purge")
    assert ws.try_commit("-a").said == ""
