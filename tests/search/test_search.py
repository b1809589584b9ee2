import json
import sqlite3
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest
from support import LOG, bullets

from memory_guardian.search import embedding
from memory_guardian.text.words import estimate_tokens

NOTES = {
    LOG: "# Day\n\n## Storage\n\n- The database is backed up nightly\n- Lunch was soup\n",
    "memory/permanent/a.md": "# 笔记\n\n用户喜欢简短的回答\n\nサーバーは東京にあります\n",
    "memory/archive/b.md": "The automobile needs new tyres before winter\n",
}
needs_extra = pytest.mark.skipif(not find_spec("fastembed"), reason="needs `make dev`")


def found(ws, *args):
    return [(result["path"], result["line"]) for result in ws.json("search", *args, code=0)["results"]]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("databases backing", (LOG, 5)),
        ('"soup" AND NOT (x*: -y', (LOG, 6)),
        ("简短", ("memory/permanent/a.md", 3)),
        ("東京", ("memory/permanent/a.md", 5)),
        ("tyres", ("memory/archive/b.md", 1)),
    ],
)
def test_keywords_in_every_layer_and_script(plain, query, place):
    assert found(plain.write(NOTES), query)[0] == place


def test_results_show_place_date_and_heading_and_follow_edits(plain):
    assert f"{LOG}:5  2026-03-19  Day / Storage" in plain.write(NOTES).guardian("search", "database").stdout
    plain.write({LOG: "Gone\n", "memory/archive/b.md": None, "memory/c.md": "\nA new database\n"})
    assert found(plain, "database tyres") == [("memory/c.md", 2)]
    assert found(plain, '"') == []


def test_the_default_fits_the_budget(plain):
    plain.write(
        {
            f"memory/2026-01-{day:02}.md": f"Common {bullets(day, 30).replace('- ', '')}"
            for day in range(1, 20)
        }
    )
    assert 250 < estimate_tokens(plain.guardian("search", "common").stdout) <= 500
    assert len(found(plain, "common", "--limit", "15")) == 15


def test_decay_lowers_a_rank_and_hides_nothing(ws):
    ws.commit({"memory/permanent/a-old.md": "The cache is warm\n"}, date="2020-01-01")
    ws.commit({"memory/permanent/b-new.md": "The cache is warm\n"})
    assert [path for path, _ in found(ws, "cache")] == [
        "memory/permanent/b-new.md",
        "memory/permanent/a-old.md",
    ]


def test_a_chatgpt_export_is_searched(plain):
    message = {
        "author": {"role": "user"},
        "create_time": 1_700_000_000,
        "content": {"parts": ["How do I prune roses?", {}]},
    }
    export = json.dumps(
        [{"title": "Garden", "mapping": {"root": {"message": None}, "a": {"message": message}}}]
    )
    (result,) = plain.write(NOTES | {"memory/archive/conversations.json": export}).json("search", "roses")[
        "results"
    ]
    assert (result["heading"], result["date"], result["text"]) == (
        "Garden",
        "2023-11-14",
        "How do I prune roses?",
    )


def test_a_corrupt_index_is_built_again(plain, home):
    before = found(plain.write(NOTES), "soup")
    next(home.rglob("keyword-2.sqlite")).write_bytes(b"junk" * 999)
    assert found(plain, "soup") == before


def test_without_the_extra_the_error_gives_the_remedy(plain):
    script = "import sys; sys.modules['faiss'] = None; from memory_guardian.__main__ import main; main()"
    assert (
        "[semantic]"
        in plain.write(NOTES).run([sys.executable, "-c", script, "search", "--semantic", "x"], code=2).stderr
    )


@needs_extra
def test_a_folder_that_holds_no_model_is_explained(plain):
    plain.write(NOTES | {".guardian.yaml": "search: {model: memory}\n"})
    assert "search.model" in plain.guardian("search", "--semantic", "x", code=2).stderr


@needs_extra
def test_semantic_search_with_the_real_model_and_faiss(plain, home):
    import faiss

    def vectors():
        with closing(sqlite3.connect(next(home.rglob("vectors-1.sqlite")))) as database:
            return dict(database.execute("SELECT hash, vector FROM vectors"))

    query, car = "car maintenance for snow", ("memory/archive/b.md", 1)
    plain.write(NOTES | {"memory/permanent/long.md": "<!-- x -->\n" * 5001})
    assert found(plain, query) == []
    assert "Downloading" in plain.guardian("search", "--semantic", query).stderr
    assert found(plain, query)[0] == car
    assert plain.json("status")["migration"][0]["handled"]
    assert [finding.severity for finding in plain.findings("memory-size")] == ["warning"]

    index, first = next(home.rglob("semantic.faiss")), vectors()
    assert faiss.read_index(str(index)).ntotal == len(first) == 5
    plain.write({"memory/c.md": "The kitten sleeps on the sofa\n"})
    assert found(plain, "cat nap")[0] == ("memory/c.md", 1)
    assert (first.items() <= vectors().items(), len(vectors())) == (True, 6)

    # A query takes a quicker way than a batch does, to the same vector.
    embed = embedding.load(str(next(home.rglob("complete")).parent), plain.root, print)
    assert embed([query])[0] == pytest.approx(embed([query, "a longer text " * 9])[0], abs=1e-4)

    with closing(sqlite3.connect(next(home.rglob("vectors-1.sqlite")))) as database, database:
        database.execute(
            "DELETE FROM vectors WHERE hash = ?", (min(first),)
        )  # as an interrupted build leaves it
    index.unlink()
    plain.guardian("search", "--semantic", query)
    assert len(vectors()) == 6

    index.write_bytes(b"junk")
    assert found(plain, query)[0] == car
    model = next(home.rglob("complete")).parent
    assert found(plain.write({".guardian.yaml": f"search: {{model: '{model}'}}\n"}), query)[0] == car
