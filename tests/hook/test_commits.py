import pytest
from support import LOG, Workspace, log, token

ALLOW = {"GUARDIAN_ALLOW": "lost-content"}


def message(ws):
    return ws.git("log", "-1", "--format=%B")


def test_a_refusal_says_what_happened_and_puts_the_repair_first(hooked):
    before = hooked.stage({LOG: log("D"), "code.py": ""}).state()
    said = hooked.try_commit(code=1).said
    assert "Nothing was committed." in said and "still staged" in said
    assert said.index("guardian recover --lost") < said.index("GUARDIAN_ALLOW=lost-content")
    assert hooked.state() == before
    hooked.guardian("recover", "--lost", "--since", "HEAD", LOG, "--yes")
    assert hooked.try_commit().said == ""


def test_old_faults_never_block_and_only_the_new_one_is_named(ws):
    index = "".join(f"- [{n}](dead{n}.md)\n" for n in range(5))
    ws.commit(
        {"MEMORY.md": index, "package.json": ""} | {f"orphan{n}.md": f"{token(seed=n)}\n" for n in range(28)}
    )
    ws.guardian("hook", "install")
    assert ws.stage({"MEMORY.md": "- [New](new.md)\n" + index, "new.md": "x\n"}).try_commit().said == ""
    assert ws.stage({"code.py": ""}).try_commit().said == ""
    said = ws.stage({"MEMORY.md": "- [Typo](typo.md)\n- [New](new.md)\n" + index}).try_commit(code=1).said
    assert "typo.md" in said
    assert "dead0.md" not in said


def test_new_upkeep_is_one_line(hooked):
    said = hooked.stage({"memory/a.md": "x\n" * 301, "memory/b.md": "y\n" * 301}).try_commit().said
    assert said.count("\n") == 1
    assert "file-too-long" in said


def test_an_index_already_past_its_cap_may_grow_but_none_may_newly_pass_it(ws):
    ws.commit({"MEMORY.md": "- x\n" * 200})
    ws.guardian("hook", "install")
    assert "not-loaded" in ws.stage({"MEMORY.md": "- x\n" * 201}).try_commit(code=1).said
    ws.commit({})
    assert ws.stage({"MEMORY.md": "- x\n" * 220}).try_commit().said == ""
    assert ws.stage({"MEMORY.md": "- x\n" * 190}).try_commit().said == ""


def test_only_what_is_staged_counts(hooked):
    clean, leaky = log("A", "B", "C", "D"), log("A", "B", "C") + token()
    assert "secret" in hooked.stage({LOG: leaky}).write({LOG: clean}).try_commit(code=1).said
    assert hooked.stage({LOG: clean}).write({LOG: leaky}).try_commit().said == ""


@pytest.mark.parametrize("options", [["-a"], ["--", LOG], ["-i", LOG], ["-a", "--amend"]])
def test_every_way_to_commit_is_seen(hooked, options):
    assert "lost-content" in hooked.write({LOG: ""}).try_commit(*options, code=1).said


def test_commit_by_path_leaves_other_staged_damage_out(hooked):
    assert hooked.stage({LOG: "", "code.py": ""}).try_commit("--", "code.py").said == ""


def test_an_amend_is_judged_with_what_it_already_holds(hooked):
    hooked.commit({"memory/a.md": token()})
    assert "secret" in hooked.stage({"code.py": ""}).try_commit("--amend", code=1).said
    assert hooked.run(["git", "commit", "-qm", "--amend"]).said == ""


def test_a_first_commit(ws):
    ws.stage({LOG: token()}).guardian("hook", "install")
    assert "secret" in ws.try_commit(code=1).said
    assert ws.stage({LOG: "x\n"}).try_commit().said == ""


def test_removing_all_of_memory_is_seen(ws):
    ws.commit({LOG: log("A"), "code.py": ""})
    ws.guardian("hook", "install")
    ws.git("rm", "-rq", "memory")
    assert "deleted" in ws.try_commit(code=1).said


def test_a_link_needs_its_note_to_be_added_or_ignored(ws):
    ws.commit({"MEMORY.md": "- [A](a.md)\n", "a.md": "", ".gitignore": "private.md\n"})
    ws.guardian("hook", "install")
    ws.write(
        {
            "MEMORY.md": "- [A](a.md)\n- [P](private.md) [[private]]\n- [N](new.md)\n",
            "private.md": "p\n",
            "new.md": "n\n",
        }
    )
    said = ws.try_commit("-a", code=1).said
    assert ("new.md" in said, "private" in said) == (True, False)
    ws.stage({}).try_commit()
    ws.git("rm", "-q", "a.md")
    assert "dead-link" in ws.try_commit(code=1).said


def test_a_secret_that_only_moved_is_not_new(hooked):
    hooked.commit({"memory/a.md": token()})
    assert hooked.stage({"memory/a.md": None, "memory/archive/a.md": "\n" + token()}).try_commit().said == ""


def test_an_allowed_loss_gets_a_trailer_that_ci_recover_and_amend_honour(hooked):
    base = hooked.git("rev-parse", "HEAD")
    hooked.stage({LOG: log("D")}).try_commit(env=ALLOW)
    assert message(hooked) == "Work\n\nGuardian-Allow: lost-content"
    hooked.stage({"code.py": ""}).try_commit("--amend")
    assert message(hooked) == "Work\n\nGuardian-Allow: lost-content"
    assert hooked.json("check", "--base", base, code=0)["findings"] == hooked.json("recover")["events"] == []
    hooked.stage({"more.py": ""}).try_commit(env=ALLOW)
    assert message(hooked) == "Work"
    assert "secret" in hooked.stage({LOG: token()}).try_commit(env=ALLOW, code=1).said


def test_a_trailer_does_not_turn_an_aborted_commit_into_one(hooked):
    done = hooked.stage({LOG: ""}).run(["git", "commit"], env=ALLOW | {"GIT_EDITOR": "true"}, code=1)
    assert "empty commit message" in done.said


@pytest.mark.parametrize(("trailer", "code"), [("", 1), ("\n\nGuardian-Allow: lost-content", 0)])
def test_a_clean_merge_is_checked(hooked, trailer, code):
    hooked.git("checkout", "-qb", "side")
    hooked.commit({LOG: log("D")}, "Side" + trailer)
    hooked.git("checkout", "-q", "main")
    hooked.commit({"code.py": ""})
    assert (
        "lost-content" in hooked.run(["git", "merge", "-q", "--no-edit", "side"], code=code).said
    ) == bool(code)


def test_a_conflict_may_not_be_resolved_by_dropping_a_side(hooked):
    hooked.git("checkout", "-qb", "side")
    hooked.commit({LOG: log("A", "B", "C") + log("theirs", each=25)})
    hooked.git("checkout", "-q", "main")
    hooked.commit({LOG: log("A", "B", "C", "ours")})
    hooked.git("merge", "side", code=1)
    assert "conflict-marker" in hooked.stage({}).try_commit(code=1).said
    assert "theirs" in hooked.stage({LOG: log("A", "B", "C", "ours")}).try_commit(code=1).said
    assert hooked.stage({LOG: log("A", "B", "C", "ours") + log("theirs", each=25)}).try_commit().said == ""


def test_a_subfolder_workspace_in_a_linked_worktree(ws, tmp_path):
    ws.commit({f"my bot/{LOG}": log("A")})
    ws.guardian("hook", "install", cwd="my bot")
    ws.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Workspace(tmp_path / "linked").write({f"my bot/{LOG}": ""})
    assert f"guardian -C 'my bot' recover --lost --since HEAD {LOG}" in linked.try_commit("-a", code=1).said


def test_every_memory_at_the_root_is_guarded(ws):
    ws.commit({".serena/memories/a.md": log("A"), "memory-bank/projectbrief.md": log("B")})
    ws.guardian("hook", "install")
    assert "projectbrief" in ws.stage({"memory-bank/projectbrief.md": ""}).try_commit(code=1).said


@pytest.mark.parametrize(
    "setting",
    ["feature.manyFiles=true", "core.splitIndex=true", "diff.relative=true", "core.autocrlf=true", "sha256"],
)
def test_other_kinds_of_repository(plain, setting):
    plain.git("init", "-q", *["--object-format=sha256"] * (setting == "sha256"))
    if "=" in setting:
        plain.git("config", *setting.split("="))
    plain.commit({LOG: log("A"), "git.py": "raise SystemExit(9)\n"})
    plain.guardian("hook", "install")
    assert "lost-content" in plain.stage({LOG: ""}).try_commit(code=1).said
