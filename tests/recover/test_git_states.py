"""Repositories in which a path is not what it seems, and the narrow windows of a write."""

import os
import shutil

import pytest
from support import DECISION, DECISIONS, FIRST, LESSON, LESSONS, LOG, bullets, log

from memory_guardian.errors import GuardianError
from memory_guardian.memory.tree import file_of
from memory_guardian.recovery.restore import spellings_on_disk
from memory_guardian.store import files

MEMORY = {
    "MEMORY.md": f"- [Decisions]({DECISIONS})\n",
    DECISIONS: bullets("old", 12),
    FIRST: f"- {DECISION}\n- {LESSON}\n",
}


def test_nothing_is_written_over_what_a_sparse_checkout_leaves_out(ws):
    ws.commit(MEMORY)
    ws.git("sparse-checkout", "set", "memory/sessions")
    assert "sparse-checkout add memory/permanent" in ws.guardian("promote", "-y", "--commit", code=2).stderr
    assert "Nothing to change" in ws.guardian("reindex", "-y").stdout


def test_a_submodule_is_named_and_never_written_into(ws):
    head = ws.commit({path: text for path, text in MEMORY.items() if path != DECISIONS} | {".gitmodules": ""})
    ws.git("update-index", "--add", "--cacheinfo", f"160000,{head},memory/permanent")
    ws.guardian("hook", "install")
    assert "is a submodule" in ws.try_commit().stderr + ws.guardian("recover").stdout
    assert "is a submodule" in ws.guardian("promote", "--yes", code=2).stderr
    assert "Nothing to change" in ws.guardian("reindex", "-y").stdout


def test_text_is_judged_as_a_filter_gives_it_back(ws):
    ws.git("config", "filter.z.clean", "gzip -n")
    ws.git("config", "filter.z.smudge", "gunzip")
    ws.commit({".gitattributes": "*.md filter=z\n", LOG: log("A")})
    ws.guardian("hook", "install")
    ws.stage({LOG: log("A", "B")}).try_commit()
    ws.stage({LOG: "x\n"}).try_commit(code=1)


def test_undo_keeps_later_writing_in_gits_index_and_in_a_note_that_it_made(ws):
    ws.commit(MEMORY)
    ws.guardian("promote", "--yes", "--commit")
    ws.commit({path: ws.read(path) + bullets(path, 3) for path in (DECISIONS, LESSONS)})
    ws.guardian("undo", "--yes")
    assert ws.git("show", f":{DECISIONS}") == (bullets("old", 12) + bullets(DECISIONS, 3)).strip()
    assert ws.read(LESSONS) == bullets(LESSONS, 3)


@pytest.mark.parametrize(("option", "line_end"), [("--object-format=sha256", "\n"), ("--quiet", "\r\n")])
def test_undo_unstages_its_results_whatever_git_calls_them(plain, option, line_end):
    plain.git("init", option)
    plain.git("config", "core.autocrlf", "input")
    plain.commit({path: text.replace("\n", line_end) for path, text in MEMORY.items()})
    plain.guardian("promote", "--yes", "--archive")
    plain.stage({}).guardian("undo", "--yes")
    assert plain.git("status", "--short") == ""


def test_a_cherry_pick_is_seen_in_a_reftable_repository(plain):
    if plain.run(["git", "init", "--ref-format=reftable"], code=None).returncode:
        pytest.skip("reftable needs git 2.45")
    plain.git("update-ref", "CHERRY_PICK_HEAD", plain.commit(MEMORY))
    assert "cherry-pick is in progress" in plain.guardian("promote", "--yes", code=2).stderr


def test_an_allowed_loss_is_recorded_whatever_the_settings_for_trailers(hooked):
    hooked.git("config", "trailer.ifMissing", "doNothing")
    hooked.git("config", "trailer.separators", "=")
    hooked.stage({LOG: "x\n"}).try_commit("-m", "---\nMore", env={"GUARDIAN_ALLOW": "lost-content"})
    assert hooked.json("recover")["allowed"] == 1


def test_an_old_git_gets_a_clear_error(ws, tmp_path):
    ws.commit(MEMORY)
    old = tmp_path / "bin/git"
    old.parent.mkdir()
    old.write_text(
        f'#!/bin/sh\n[ "$1" = version ] && exec echo git version 2.31.1\nexec {shutil.which("git")} "$@"\n'
    )
    old.chmod(0o755)
    said = ws.guardian(
        "recover", env={"PATH": f"{old.parent}{os.pathsep}{os.environ['PATH']}"}, code=2
    ).stderr
    assert "git 2.31 is too old: Guardian needs 2.32" in said


def test_a_save_just_before_a_file_is_replaced_stands(tmp_path):
    draft, note = tmp_path / "draft", tmp_path / "note"
    draft.write_text("Guardian's")
    note.write_text("the editor's")
    with pytest.raises(GuardianError, match="changed since"):
        files.replace(draft, note, file_of(b"as previewed"), tmp_path / "aside")
    assert note.read_text() == "the editor's"


def test_a_name_is_known_again_only_where_the_file_system_folds_it():
    wanted, on_disk = ["Notes.md", "caf\u00e9.md"], ["notes.md", "cafe\u0301.md"]
    assert spellings_on_disk(wanted, on_disk, lambda _: True) == dict(zip(wanted, on_disk, strict=True))
    assert spellings_on_disk(wanted, on_disk, lambda _: False) == {}


@pytest.mark.parametrize(
    ("text", "cause"), [("\tfile_lines: 30", "a tab"), ("  file_lines:\xa030\n  depth: 9", "no-break")]
)
def test_a_character_that_looks_like_a_space_is_named(plain, text, cause):
    assert (
        cause
        in plain.write({LOG: "x\n", ".guardian.yaml": f"limits:\n{text}\n"}).guardian("check", code=2).stderr
    )
