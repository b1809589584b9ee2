"""Where a result came from, and search over several memories."""

import re

from support import LOG, Workspace, sentence

FACT = "The database is backed up every night at 02:30 to the cold storage bucket"


def results(ws, *arguments):
    return ws.json("search", *arguments, code=0)["results"]


def copies(result):
    return [(copy["path"], copy["line"]) for copy in result["copies"]]


def kept_for(home, project):
    return Workspace(home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(project.root)) / "memory")


def test_a_statement_is_not_hidden_by_a_longer_one_that_holds_it(ws):
    said = ["- User sessions are stored in Redis, not in Postgres", "- User sessions are stored in Redis"]
    ws.commit({"MEMORY.md": "", "memory/a.md": said[0], "memory/permanent/b.md": said[1]})
    assert {result["text"] for result in results(ws, "redis", "--limit", "20")} == set(said)


def test_a_copy_that_is_folded_into_a_result_is_named(ws):
    ws.commit({"MEMORY.md": "", "memory/a.md": FACT, "memory/permanent/b.md": FACT})
    (result,) = results(ws, "database")
    assert result["path"] == "memory/permanent/b.md"
    assert copies(result) == [("memory/a.md", 1)]
    assert "Also in memory/a.md:1" in ws.guardian("search", "database").stdout


def test_verbose_names_every_place_that_says_the_same_and_none_that_differs(ws):
    same = {f"memory/2026-01-{day:02}.md": f"- {sentence(day)}\n  - {FACT}\n" for day in range(1, 31)}
    same["AGENTS.md"] = f"\n{sentence(0)} {FACT}.\n"
    same["memory/b.md"] = "\nEvery night at 02:30 the database is backed up to the cold storage bucket.\n"
    ws.commit(same | {"MEMORY.md": f"- {FACT}\n", "memory/c.md": FACT.replace("02:30", "04:00")})
    found = {result["path"]: result for result in results(ws, "database", "-v", "--limit", "50")}
    assert copies(found["MEMORY.md"]) == sorted((path, 2) for path in same)
    assert copies(found["memory/c.md"]) == []


def test_verbose_names_who_wrote_the_line_even_after_someone_moved_it(ws):
    ws.git("config", "user.name", "Ada")
    commit = ws.commit({"MEMORY.md": f"- {sentence(1)}\n- {FACT}\n"}, date="2026-02-01")
    ws.git("config", "user.name", "Bob")
    ws.commit({"MEMORY.md": f"- {sentence(1)}\n", "memory/a.md": f"- {sentence(2)}\n- {FACT}\n"})
    assert f"Written on 2026-02-01 by Ada, in {commit[:7]}" in ws.guardian("search", "-v", "database").stdout
    ws.write({"MEMORY.md": "- The kiln is blue\n", "memory/new.md": "- The shed is red\n"})
    assert "Not committed yet" in ws.guardian("search", "-v", "kiln").stdout
    assert "No commit shows who wrote it" in ws.guardian("search", "-v", "shed").stdout


def test_a_shallow_clone_blames_nobody_for_older_lines(ws, tmp_path):
    ws.commit({"MEMORY.md": f"- {FACT}\n"})
    ws.commit({LOG: "- Soup\n"})
    ws.git("clone", "-q", "--depth=1", ws.root.as_uri(), str(tmp_path / "clone"))
    assert results(Workspace(tmp_path / "clone"), "-v", "database")[0]["author"] == ""


def test_a_promoted_fact_names_its_log(plain):
    plain.write({"MEMORY.md": f"- {FACT} (from {LOG})\n", LOG: f"# Day\n\n- {FACT}\n"})
    (result,) = results(plain, "-v", "database")
    assert result["source"] == LOG
    assert copies(result) == [(LOG, 3)]


def test_every_memory_of_the_project_is_searched_and_the_better_answer_leads(ws, home):
    ws.commit({"SOUL.md": "", "MEMORY.md": "- The night bus is late\n"})
    kept = kept_for(home, ws).write({"MEMORY.md": f"- {FACT}\n"})
    paths = [result["path"] for result in results(ws, "database backup at night")]
    assert paths == [(kept / "MEMORY.md").as_posix(), "MEMORY.md"]


def test_all_searches_every_memory_of_the_user_by_project_name(home, tmp_path):
    projects = [Workspace(tmp_path / name) for name in ("kiln", "shed")]
    first, second = (kept_for(home, project).write({"MEMORY.md": f"- {FACT}\n"}) for project in projects)
    found = results(projects[0], "--all", "-v", "database")
    assert [result["project"] for result in found] == ["kiln", "shed"]
    assert copies(found[0]) == [((second / "MEMORY.md").as_posix(), 1)]
    said = projects[1].guardian("search", "--all", "database").stdout
    assert said.startswith("shed  MEMORY.md:1") and f"kiln  {first.root}" in said
