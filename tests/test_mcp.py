"""The MCP server through the SDK's own client, and `remember` in each kind of layout."""

import asyncio
import os
import re
import signal
import subprocess

import pytest
from support import DECISION, GUARDIAN, LESSON, LOG, log, memory_of, token

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.host_format import conform
from memory_guardian.edits.plan import require_declared
from memory_guardian.promotion.remember import remember

mcp = pytest.importorskip("mcp")


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_an_agent_with_no_shell_uses_every_tool(ws, mode):
    ws.commit({"MEMORY.md": "# Memory\n", LOG: log("A"), "memory/2026-01-01.md": f"- {DECISION}\n"})
    server = mcp.StdioServerParameters(
        command=GUARDIAN[0], args=[*GUARDIAN[1:], "mcp", str(ws.root)], env=dict(os.environ)
    )

    async def use():
        async with mcp.Client(server, mode=mode) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            tools = (await client.list_tools()).tools
            assert [len(tool.annotations.model_dump(exclude_none=True)) for tool in tools] == [4] * 10
            facts = [f"Kiln {number} takes the key {token(seed=number)}" for number in range(4)]
            said = await asyncio.gather(
                *(call("remember", text=fact, category="infrastructure") for fact in facts * 2)
            )
            assert sum("Remembered" in answer for answer in said) == 4
            found = await call("search", query="kiln")
            assert (found.count("takes the key"), token() in found + "".join(said)) == (4, False)
            ws.write({LOG: log("B")})
            assert "lost-content" in await call("check")
            assert ("preview" in await call("recover"), ws.read(LOG)) == (True, log("B"))
            await call("recover", apply=True)
            assert ws.read(LOG) == log("A", "B")
            batch = re.search(r'"review": "(\w+)"', await call("review"))[1]
            assert "Done" in await call("promote", review=batch, keep=[{"id": 1, "category": "decision"}])
            before = ws.write({"memory/notes/a.md": "Nothing lists this.\n"}).files()
            assert ("preview" in await call("fix"), ws.files()) == (True, before)
            await call("fix", apply=True)
            await call("undo")
            assert ws.files() == before
            assert "[x] Nothing lists this." in await call("forget", query="lists")
            assert ws.files() == before
            assert "The text may still be in" in await call("forget", query="lists", apply=True)
            assert not (ws / "memory/notes/a.md").exists()
            assert "has no argument file" in await call("recover", file=LOG, apply=True)
            refused = await client.call_tool("recover", {"path": "../elsewhere.md"})
            assert (refused.is_error, "not part of this memory.\nIts notes" in refused.content[0].text) == (
                True,
                True,
            )

    asyncio.run(use())


@pytest.mark.parametrize(
    ("layout", "files", "path", "text"),
    [
        ("claude-code", {"MEMORY.md": "# M\n"}, "MEMORY.md", "(permanent/lessons.md)"),
        ("openclaw", {"MEMORY.md": "# M\n"}, "memory/permanent/lessons.md", f"- {LESSON} (2026-03-20)"),
        ("hermes", {"memories/MEMORY.md": "First"}, "memories/MEMORY.md", f"First\n§\n{LESSON}"),
        ("hermes", {"memories/MEMORY.md": "x" * 2_190}, "memories/memory-more.md", LESSON),
        ("nanobot", {"memory/MEMORY.md": "- First\n"}, "memory/MEMORY.md", f"- First\n- {LESSON}"),
        ("letta", {"system/persona.md": "x\n"}, "reference/lessons.md", "---\ndescription: "),
        (
            "codex",
            {"memories/MEMORY.md": "x\n"},
            "memories/extensions/ad_hoc/notes/2026-03-20T00-00-00-remember.md",
            LESSON,
        ),
    ],
)
def test_remember_only_adds_where_the_host_will_look_and_only_once(layout, files, path, text):
    draft = Draft(memory_of(files, layout))
    remember(draft, LESSON)
    conform(draft)
    require_declared(draft.plan(""))
    assert text in draft.note(path).text
    assert all(old in draft.note(name).text for name, old in files.items())
    remember(again := Draft(draft.memory), LESSON.upper() + ".")
    assert again.plan("").is_empty


def test_a_fact_that_differs_in_a_symbol_is_a_new_one():
    draft = Draft(memory_of({"MEMORY.md": "- Alert when the load is > 5\n"}))
    remember(draft, "Alert when the load is < 5")
    conform(draft)
    assert not draft.plan("").is_empty


@pytest.mark.parametrize(("ending", "code"), [("ctrl-c", 130), ("closed pipe", 0)])
def test_the_server_ends_cleanly(plain, ending, code):
    pipe, ping = subprocess.PIPE, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    with subprocess.Popen(
        [*GUARDIAN, "mcp"], cwd=plain.root, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0
    ) as server:
        server.stdin.write(ping)
        server.stdout.readline()
        if ending == "ctrl-c":
            server.send_signal(signal.SIGINT)
        else:
            server.stdout.close()
            server.stdin.write(ping)
            server.stdin.close()
        assert (server.wait(30), server.stderr.read()) == (code, b"")
