import json

import pytest

TITLE = "It's \"odd\" \\ <b>&\n'}); MATCH (n) DELETE n; // \\u0027"


@pytest.fixture
def linked(plain):
    return plain.write(
        {
            "MEMORY.md": "- [A](it's.md)\n",
            "it's.md": f"---\ntitle: {json.dumps(TITLE)}\n---\n[[b]]\n",
            "b.md": "# B\n",
        }
    )


def test_graphml_loads_in_networkx(linked):
    graph = pytest.importorskip("networkx").parse_graphml(
        linked.guardian("graph", "--format", "graphml").stdout
    )
    assert sorted(graph.edges) == [("MEMORY.md", "it's.md"), ("it's.md", "b.md")]
    assert graph.nodes["it's.md"] == {"path": "it's.md", "title": TITLE, "role": "topic", "weight": 1.0}


def test_cypher_runs_twice_with_the_same_result(linked):
    ladybug = pytest.importorskip("ladybug")
    connection = ladybug.Connection(ladybug.Database(":memory:"))
    connection.execute(
        "CREATE NODE TABLE Note (path STRING PRIMARY KEY, title STRING, role STRING, weight DOUBLE)"
    )
    connection.execute("CREATE REL TABLE REFERS_TO (FROM Note TO Note)")
    for statement in linked.guardian("graph", "--format", "cypher").stdout.splitlines() * 2:
        connection.execute(statement)
    assert connection.execute("MATCH (a)-[]->(b) RETURN b.title ORDER BY b.path").get_all() == [
        ["B"],
        [TITLE],
    ]


def test_a_title_cannot_break_out_of_a_mermaid_label(linked):
    lines = linked.guardian("graph").stdout.splitlines()
    assert [line.count('"') for line in lines] == [0, 2, 2, 2, 0, 0]
    assert "<b>" not in "".join(lines)
