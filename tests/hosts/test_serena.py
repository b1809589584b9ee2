"""The real Serena, as an MCP server of the real Claude Code."""

from support import LESSON, log

HOST = "serena"


def test_the_hook_of_the_agents_host_tells_of_an_overwritten_note_even_a_global_one(host):
    host.memory.write({host.loaded: log("A", "B")})
    host.guard()
    first = host.overwrite(log("G", "H"), "global/style")
    model = host.session(*first, *host.overwrite(LESSON), *host.overwrite(LESSON, "global/style"))
    assert "Guardian" not in model.heard(1)
    assert "lost-content at .serena/memories/core.md" in model.heard(2)
    assert "lost-content at style.md" in model.heard(3)
