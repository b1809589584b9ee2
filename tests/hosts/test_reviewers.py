"""Each named reviewer is its real program, and its model is offered no tools."""

import json
import re

import pytest
from model import tools_of

OLD, NEW = "Parcels go out with Dovepost", "Parcels now go with Swiftline"


@pytest.mark.parametrize(
    ("host", "model_name"),
    [("claude-code", ""), ("gemini", ""), ("codex", "gpt-5.5"), ("codex", "gpt-6-sol")],
    indirect=["host"],
)
def test_a_named_reviewer_gets_no_tools_even_with_guardians_server_added(host, model, plain, model_name):
    host.know(["The shop opens at nine."])
    host.add_server(host.guard())
    host.user.write({host.settings: host.own_settings().replace("gpt-5.5", model_name)})
    plain.write({"SOUL.md": "Be kind.\n", "MEMORY.md": f"- {OLD}, and the labels are in the top drawer.\n"})
    plain.write({"memory/2026-03-18.md": f"- {NEW} instead of Dovepost.\n"})
    brief = plain.guardian("audit", "MEMORY.md", "--format", "brief").stdout
    old, new = (int(re.search(rf"(?m)^\[(\d+)\] .*{words}", brief)[1]) for words in (OLD, NEW))
    verdict = {"id": old, "verdict": "outdated", "words": OLD, "evidence": new, "quote": NEW}
    model.follow((), last_words=json.dumps({"wrong": [verdict]}))
    plain.guardian("audit", "MEMORY.md", "--reviewer", host.agent.removesuffix("-code"), "--yes")
    assert f"~~{OLD}~~" in plain.read("MEMORY.md")
    assert [tool for request in model.every_request for tool in tools_of(request)] == []
