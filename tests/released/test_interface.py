"""A program written against a release keeps working. Each interface.json lists what that release offered."""

import asyncio
import dataclasses
import inspect
import json
import os
import re
import shlex
from functools import partial
from pathlib import Path

import pytest
from interrupt import interrupt
from support import DECISION, FIRST, GUARDIAN, NOISE

import memory_guardian

RELEASES = {
    file.parent.name: json.loads(file.read_bytes())
    for file in sorted(Path(__file__).parent.glob("*/interface.json"))
}


def each(part):
    """Run a test with that part of each release that has it, as `released`."""
    having = {release: parts[part] for release, parts in RELEASES.items() if part in parts}
    return pytest.mark.parametrize("released", having.values(), ids=having)


def each_entry(part):
    """Likewise for each entry of that part, as `name` and `released`."""
    entries = [
        pytest.param(name, released, id=f"{release}-{name}")
        for release, parts in RELEASES.items()
        for name, released in parts.get(part, {}).items()
    ]
    return pytest.mark.parametrize(("name", "released"), entries)


def keys_of(value, prefix=""):
    if isinstance(value, dict):
        return {found for key in value for found in (prefix + key, *keys_of(value[key], f"{prefix}{key}."))}
    return {found for item in value for found in keys_of(item, prefix)} if isinstance(value, list) else set()


def has_attribute(value, path):
    """`findings.path` is the `path` of a report's findings. Of a sequence, one item must have it."""
    if isinstance(value, tuple | list):
        return any(has_attribute(item, path) for item in value)
    name, _, rest = path.partition(".")
    return hasattr(value, name) and (not rest or has_attribute(getattr(value, name), rest))


@pytest.fixture
def troubled(plain):
    """The sample, with what fills the reports' other parts: a cap, a conflicting fact and a refusal."""
    plain.guardian("init", "--demo", ".")
    plain.guardian("hook", "install")
    fact = "We decided that the cache backend is"
    plain.commit(
        {
            ".guardian.yaml": "host: {lines: 200}\nsessions: {warn_files: 1, error_files: 2}\n",
            "memory/permanent/cache.md": f"# Cache\n\n- {fact} alpha\n",
            FIRST: f"# Cache\n\n- {fact} beta\n",
        },
        date="2026-01-01",
    )
    plain.stage({"memory/permanent/torn.md": "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"})
    plain.try_commit(code=1)
    return plain


@each_entry("commands")
def test_every_command_keeps_its_flags_and_their_choices(plain, name, released):
    shown = re.findall(r"[\w-]+", plain.guardian(*name.split(), "--help").stdout)
    assert [word for word in released.replace(",", "").split() if word not in shown] == []


def require_documents(ws, documents):
    for command, released in documents.items():
        document = json.loads(ws.guardian(*command.split(), code=released["exit"]).stdout)
        assert set(released["keys"].split()) - keys_of(document) == set(), command
        assert document.get("schema", 1) == 1


@each("documents")
def test_every_document_keeps_its_keys_and_its_exit_code(plain, released):
    plain.guardian("init", "--demo", ".")
    require_documents(plain, released)


@each("troubled documents")
def test_so_does_every_document_about_memory_in_trouble(troubled, released):
    require_documents(troubled, released)


def test_what_cannot_run_exits_with_2(plain):
    for arguments in (["check"], ["check", "--no-such-flag"], ["explain", "no-such-rule"]):
        assert plain.guardian(*arguments, code=2).stderr


def test_a_warning_exits_with_1_only_on_request_a_no_with_2_and_ctrl_c_with_130(ws):
    ws.commit({"MEMORY.md": "# Memory\n", FIRST: f"- {DECISION}\n"})
    ws.guardian("check", code=0)
    ws.guardian("check", "--fail-on", "warning", code=1)
    ws.guardian("fix", stdin="n\n", code=2)
    ws.guardian("fix", "--yes", code=130, prepare=partial(interrupt, 1, "ctrl-c"))


@each("rules")
def test_every_rule_keeps_its_id_and_kind(plain, released):
    kinds = {rule["id"]: rule["kind"] for rule in plain.json("explain")["rules"]}
    assert released.items() <= kinds.items()


@each("settings")
def test_every_setting_is_still_read(plain, released):
    config = "".join(f"{key}: {json.dumps(value)}\n" for key, value in released.items())
    assert plain.write({".guardian.yaml": config, "MEMORY.md": "# Memory\n"}).findings() == []


@each("layouts")
def test_every_layout_keeps_its_name(plain, released):
    plain.write({"MEMORY.md": "# Memory\n", "memory/a.md": "# A\n"})
    for name in released:
        assert plain.json("--layout", name, "check", ".")["layout"] == name


@each("all")
def test_the_package_offers_every_name(released):
    assert set(released) <= set(memory_guardian.__all__)
    assert [name for name in released if not hasattr(memory_guardian, name)] == []


@each_entry("python")
def test_the_python_interface_keeps_its_fields_and_arguments_in_order(name, released):
    offered, released = getattr(memory_guardian, name), released.split()
    parameters = inspect.signature(offered).parameters
    assert name in memory_guardian.__all__
    assert list(parameters)[: len(released)] == released
    added = list(parameters.values())[len(released) :]
    assert [parameter.name for parameter in added if parameter.default is parameter.empty] == []
    assert dataclasses.is_dataclass(offered) == (name in ("CheckReport", "StatusReport", "Finding"))


def test_the_severities_keep_their_values():
    assert [level.value for level in memory_guardian.Severity] == ["note", "warning", "error"]


@each_entry("signatures")
def test_every_argument_keeps_its_default_and_the_way_it_is_passed(name, released):
    parameters = inspect.signature(getattr(memory_guardian, name)).parameters.values()
    offered = {one.name: f"{one.kind.description}, {one.default!r}" for one in parameters}
    assert released.items() <= offered.items()


@each("attributes")
def test_what_the_functions_return_and_raise_keeps_its_attributes(troubled, released):
    with pytest.raises(memory_guardian.GuardianError) as raised:
        memory_guardian.check(troubled.root, select=["no-such-rule"])
    values = {
        "CheckReport": memory_guardian.check(troubled.root),
        "StatusReport": memory_guardian.status(troubled.root),
        "GuardianError": raised.value,
    }
    for name, paths in released.items():
        assert isinstance(values[name], getattr(memory_guardian, name))
        assert [path for path in paths.split() if not has_attribute(values[name], path)] == []
    assert isinstance(values["CheckReport"].findings[0], memory_guardian.Finding)
    assert values["CheckReport"].findings[0].severity is memory_guardian.Severity.ERROR


def types_of(schema):
    return sorted(one["type"] for one in schema.get("anyOf", [schema]))


def mcp_tools(ws):
    mcp = pytest.importorskip("mcp")
    server = mcp.StdioServerParameters(
        command=GUARDIAN[0], args=[*GUARDIAN[1:], "mcp", str(ws.root)], env=dict(os.environ)
    )

    async def listed():
        async with mcp.Client(server) as client:
            return {tool.name: tool for tool in (await client.list_tools()).tools}

    return asyncio.run(listed())


@each("mcp")
def test_every_mcp_tool_keeps_its_arguments_and_requires_no_more(plain, released):
    tools = mcp_tools(plain)
    assert released.keys() <= tools.keys()
    for name, tool in released.items():
        schema = tools[name].input_schema
        assert set(schema.get("required", [])) <= set(tool["required"]), name
        assert tools[name].annotations.read_only_hint == tool["read only"], name
        for argument, types in tool["arguments"].items():
            assert set(types) <= set(types_of(schema["properties"][argument])), name
        for argument, default in tool["defaults"].items():
            assert schema["properties"][argument]["default"] == default, name
        for argument, keys in tool["items"].items():
            item = schema["properties"][argument]["items"]
            item = schema["$defs"][item["$ref"].rpartition("/")[2]] if "$ref" in item else item
            assert set(keys) <= item["properties"].keys(), name


@each_entry("answers")
def test_a_reviewers_answer_still_saves_the_block_that_it_names(plain, home, name, released):
    plain.write({"MEMORY.md": "# Memory\n", FIRST: f"- {DECISION}\n- {NOISE}\n"})
    reviewer = ["sh", "-c", 'cat > "$0"; printf %s "$1"', str(home / "asked"), released["answer"]]
    plain.guardian("promote", "--yes", "--reviewer", shlex.join(reviewer))
    assert f"\n[1] {DECISION}\n[2] {NOISE}\n" in (home / "asked").read_text()
    assert NOISE in plain.read(released["note"])
    assert not any(DECISION in note.read_text() for note in (plain / "memory/permanent").glob("**/*.md"))
