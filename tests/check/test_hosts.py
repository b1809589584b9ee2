"""Each host is recognised, and its own format and caps are respected."""

import json
import re
import unicodedata

import pytest
from support import LOG, Workspace, bullets, found, log, sentence, token

from memory_guardian.hosts import claude_code

HOMES = {
    "hermes": (
        ".hermes",
        {"memories/MEMORY.md": "a\n§\nb", "memories/USER.md": "c", "skills/x/SKILL.md": "[a](b.md)"},
    ),
    "nanobot": (
        ".nanobot",
        {f"workspace/{path}": "x\n" for path in ("SOUL.md", "memory/MEMORY.md", "memory/history.jsonl")},
    ),
    "picoclaw": (
        ".picoclaw",
        {f"workspace/{path}": "x\n" for path in ("SOUL.md", "memory/MEMORY.md", "memory/202603/20260319.md")},
    ),
    "codex": (
        ".codex",
        {"memories/MEMORY.md": "- keywords: a.md\n" * 400, "memories/memory_summary.md": "v1\n"},
    ),
    "letta": (".letta", {"agents/a/memory/system/persona.md": "---\ndescription: Me\n---\nx\n"}),
    "gemini": (
        ".gemini",
        {
            "tmp/app/memory/MEMORY.md": "- See /old/.gemini/tmp/app/memory/a.md\n",
            "tmp/app/memory/a.md": "x\n",
        },
    ),
}
MEMORY, USER = "memories/MEMORY.md", "memories/USER.md"


def entries(tag, count):
    return [f"- {sentence((tag, number))}" for number in range(count)]


@pytest.mark.parametrize("host", HOMES)
def test_a_host_is_found_from_its_home_from_a_backup_and_by_check_all(ws, home, host):
    folder, files = HOMES[host]
    ws.commit(files)
    for place in (Workspace(home / folder).write(files), ws):
        report = place.json("check", code=0)
        assert (report["layout"], report["findings"]) == (host, [])
    assert [memory["layout"] for memory in ws.json("check", "--all")["memories"]] == [host]


def test_kilos_bank_has_its_links_from_the_root(plain):
    bank = ".kilocode/rules/memory-bank"
    report = plain.write({f"{bank}/brief.md": "[a](docs/a.md) [b](src/b.ts:12)\n", "docs/a.md": ""}).json(
        "check"
    )
    assert (report["layout"], report["folder"], report["findings"]) == ("cline", bank, [])


def test_hermes_gets_every_entry_back_apart_and_the_surplus_beside(ws):
    old, new = entries("old", 30), entries("new", 12)
    ws.commit({MEMORY: "\n§\n".join(old), USER: "x"})
    ws.write({MEMORY: "\n§\n".join([old[3], *new])}).guardian("recover", "--lost", "--yes")
    kept = ws.read(MEMORY).split("\n§\n")
    assert (len(ws.read(MEMORY)) <= 2_200, "memory-more.md" in kept[-1], kept[-13:-1]) == (True, True, new)
    assert sorted(kept[:-13] + ws.read("memories/memory-more.md").strip().split("\n\n")[1:]) == sorted(old)
    assert "Nothing is missing" in ws.guardian("recover").stdout


def test_fix_keeps_hermess_form_and_takes_its_caps_from_its_settings(plain):
    many = [*entries("a", 40), f"Key: {token()}", entries("a", 1)[0]]
    plain.write({MEMORY: "\n§\n".join(many), USER: "x", "config.yaml": "memory: {memory_char_limit: 9000}\n"})
    assert plain.places("not-loaded") == []
    plain.write({"config.yaml": None}).guardian("fix", "--yes")
    assert all(
        entry == entry.strip() and entry and "§" not in entry for entry in plain.read(MEMORY).split("\n§\n")
    )
    assert plain.findings() == []


def test_what_codex_generates_is_checked_and_left_and_its_snapshots_outlive_its_git(plain):
    plain.write({"memory_summary.md": "é" * 5_001, "MEMORY.md": f"{token()}\n"}).git("init", "-q")
    assert [(f.rule, f.fixable) for f in plain.findings()] == [("secret", False), ("not-loaded", False)]
    assert "guardian watch" in plain.guardian("hook", "install", code=2).stderr
    plain.guardian("snapshot")
    assert not (plain / ".git/guardian").exists()


@pytest.mark.parametrize(
    ("index", "cut"),
    [
        ("---\n\n- A rule\n\n---\n- Seen\n", (1, 5)),
        ("<!-- c -->\n\n" * 50 + "- a\n" * 201, (301, 301)),
        ("".join("- " + "y" * 197 + "\r\n" for _ in range(125)), (125, 125)),
        ("<!-- c -->\r\n" + "".join("- " + "y" * 197 + "\r\n" for _ in range(126)), (127, 127)),
    ],
    ids=["rule", "comments", "crlf", "crlf and a comment"],
)
def test_claude_codes_cut(index, cut):
    assert [(finding.line, finding.end_line) for finding in found({"MEMORY.md": index}, "not-loaded")] == [
        cut
    ]


def test_what_openclaw_passes_over_is_named_and_still_guarded(ws, tmp_path):
    outside = Workspace(tmp_path / "outside").write({"soul.md": log("S")})
    (ws / "SOUL.md").symlink_to(outside / "soul.md")
    ws.commit({"MEMORY.md": "x\n", "memory.md": log("A"), "permanent/a.md": "x\n", LOG: "x\n"})
    assert sorted(path for path, _ in ws.places("not-loaded")) == ["SOUL.md", "memory.md", "permanent/a.md"]
    batch = json.dumps({"hook_event_name": "PostToolBatch", "cwd": str(ws.root)})
    ws.guardian("hook", "agent", stdin=batch)
    outside.write({"soul.md": ""})
    assert "SOUL.md: emptied" in ws.guardian("hook", "agent", stdin=batch).stdout
    ws.write({"memory.md": ""}).guardian("recover", "--lost", "--yes")
    assert (ws.read("memory.md"), bullets("S", 4) in ws.read("memory/permanent/soul-restored.md")) == (
        log("A"),
        True,
    )


@pytest.mark.parametrize(
    ("path", "slug"),
    [
        ("/a/😀", "-a---"),
        (unicodedata.normalize("NFD", "/café"), "-cafe-"),
        ("/" + "a" * 200, "-" + "a" * 199 + "-"),
    ],
)
def test_claude_codes_folder_for_a_path(path, slug, tmp_path):
    names = [claude_code.HOST.project_memory(type(tmp_path)(one)).parent.name for one in (path, path + "a")]
    assert (names[0].startswith(slug), names[0] == names[1]) == (True, False)


def memory_of_project(home, project):
    return Workspace(home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(project)) / "memory")


@pytest.mark.parametrize("new_place", ["code/kiln-two", "elsewhere/kiln"])
def test_the_memory_of_a_renamed_or_moved_project_is_copied_in_and_overwrites_nothing(
    home, tmp_path, new_place
):
    project = Workspace(tmp_path / "code/kiln").write({"src/fire.py": ""})
    old = memory_of_project(home, project.root).write(
        {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n", "a.md": "See src/fire.py\n", "b.md": "b\n"}
    )
    (tmp_path / new_place).parent.mkdir(exist_ok=True)
    project = Workspace(project.root.rename(tmp_path / new_place))
    assert str(old.root) in project.guardian("check").stdout
    assert "stranded" in project.guardian("check", "--all").stdout
    new = memory_of_project(home, project.root).write({"MEMORY.md": "- [Mine](a.md)\n", "a.md": "mine\n"})
    project.guardian("fix", "--yes")
    assert new.read("MEMORY.md") == "- [Mine](a.md)\n- [A](a.md)\n- [B](b.md)\n"
    assert sorted(filter(None, new.read("a.md").splitlines())) == ["See src/fire.py", "mine"]
    assert new.read("b.md") == old.read("b.md")
    assert "stranded" not in project.guardian("check").stdout + project.guardian("check", "--all").stdout


def test_the_memory_of_a_deleted_neighbour_is_copied_only_when_it_is_named(home, tmp_path):
    old = memory_of_project(home, tmp_path / "code/gone").write({"MEMORY.md": "- A fact\n"})
    project = Workspace(tmp_path / "code/fresh").write({"a.py": ""})
    assert "Nothing to change" in project.guardian("fix", "--yes").stdout
    project.guardian("fix", "--yes", "--from", old.root)
    assert memory_of_project(home, project.root).read("MEMORY.md") == "- A fact\n"


def test_a_large_folder_of_notes_beside_memory_gets_a_hint(plain):
    plain.write(
        {LOG: "x\n"} | {f"{folder}/{n}.md": "x\n" for folder in ("knowledge", "skills") for n in range(20)}
    )
    assert plain.json("check")["notices"] == [
        "Not checked: knowledge/. If that is memory, list it under paths.include in .guardian.yaml."
    ]


def test_maenifold_is_known_by_its_database(plain):
    assert (
        plain.write({"memory.db": "", "memory/a.md": "[[concept]]\n"}).json("check")["layout"] == "maenifold"
    )


def test_sarif_has_what_github_needs(plain):
    (run,) = json.loads(
        plain.write({LOG: "x\n", "memory/a.md": "x\n"}).guardian("check", "--format", "sarif").stdout
    )["runs"]
    assert all(rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"])
    assert [
        result["locations"][0]["physicalLocation"]["region"]["startLine"] for result in run["results"]
    ] == [1]


def test_speech_in_an_export_is_searched_without_its_citation_marks(plain):
    parts = [{"content_type": "audio_transcription", "text": "The kiln is blue\ue200cite\ue202turn0\ue201"}]
    export = [{"title": "t", "mapping": {"1": {"message": {"content": {"parts": parts}}}}}]
    plain.write({LOG: "x\n", "conversations.json": json.dumps(export)})
    assert [result["text"] for result in plain.json("search", "kiln")["results"]] == ["The kiln is blue"]


def test_a_graph_too_large_for_mermaid_says_so(plain):
    notes = {f"{n}.md": "".join(f"[x]({other}.md)\n" for other in range(24)) for n in range(24)}
    assert "graphml" in plain.write({"MEMORY.md": ""} | notes).guardian("graph").stderr


def test_hermess_standing_rules_stay_loaded_however_old(plain):
    rule = "Never push without asking first"
    plain.write({MEMORY: "\n§\n".join([rule, *entries("a", 45)]), USER: "x"}).guardian("fix", "--yes")
    assert (plain.read(MEMORY).startswith(rule), plain.places("not-loaded")) == (True, [])


@pytest.mark.parametrize(
    ("encoding", "word"), [("latin-1", r"caf\xe9"), ("utf-16", "café")], ids=["stray bytes", "utf-16"]
)
def test_hermess_file_that_is_not_utf8_is_an_error_that_fix_mends(plain, encoding, word):
    text = "\n§\n".join([*entries("a", 3), "The café next door takes parcels."])
    plain.write({MEMORY: text.encode(encoding), USER: "x"})
    assert "starts without its memory" in plain.guardian("check", code=1).stdout
    plain.guardian("fix", "--yes")
    assert plain.read(MEMORY) == text.replace("café", word)
    assert plain.findings() == []


def test_geminis_saved_memories_are_read_beside_those_of_its_projects(home):
    fact, folder = f"- {sentence(1)}\n", Workspace(home / ".gemini")
    saved = f"## Gemini Added Memories\n{fact}{bullets('g', 3)}{fact}"
    folder.write({"settings.json": "{}", "GEMINI.md": saved, "extensions/x/notes.md": "[a](gone.md)\n"})
    assert folder.places() == [("GEMINI.md", 6)]
    folder.write({"GEMINI.md": f"{saved}- Key: {token()}\n", **HOMES["gemini"][1]})
    assert len(Workspace(home).json("check", "--all")["memories"]) == 2
    folder.guardian("fix", "--yes")
    assert token() not in folder.read("GEMINI.md")
    assert token() in folder.read("permanent/credentials.env")


def test_a_projects_gemini_md_is_not_memory(ws):
    ws.write({"GEMINI.md": bullets("g", 3), "settings.json": "{}", "src/a.py": ""}).guardian("check", code=2)


def test_serenas_global_memories_are_found_and_hide_no_other_memory_in_the_home(home):
    user = Workspace(home).write({".serena/memories/global/style.md": f"{token()}\n", f".hermes/{USER}": "x"})
    assert {one["layout"] for one in user.json("check", "--all")["memories"]} == {"serena", "hermes"}
    assert Workspace(home / ".serena/memories/global").places() == [("style.md", 1)]
    assert "hermes" in user.guardian(code=None).stdout


def test_a_note_that_codex_never_hears_of_is_named_as_not_loaded(plain):
    notes = dict.fromkeys(("branches.md", "glazes.md", "extensions/ad_hoc/notes/a.md"), bullets("n", 2))
    plain.write({"memory_summary.md": "v1\n", "MEMORY.md": "- See glazes.md\n", "raw_memories.md": "x\n"})
    assert plain.write(notes).places("not-loaded") == [("branches.md", None)]


def test_a_windows_slug_is_matched_with_its_project(home, tmp_path):
    assert claude_code.HOST.project_memory(type(tmp_path)("C:/Users/x")).parent.name == "C--Users-x"
    project = Workspace(tmp_path / "kiln").write({"src/fire.py": ""})
    Workspace(home / ".claude/projects/C--Users-x-kiln/memory").write({"MEMORY.md": bullets("w", 2)})
    project.guardian("fix", "--yes")
    memory = memory_of_project(home, project.root)
    assert bullets("w", 2) in memory.read("MEMORY.md")
    assert claude_code.HOST.project_of(memory.root) == project.root
