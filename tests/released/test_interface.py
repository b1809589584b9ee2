"""A program written against release 0.1.0 keeps working. interface.json lists what that release offered."""

import dataclasses
import inspect
import json
from pathlib import Path

import pytest

import memory_guardian

RELEASED = json.loads((Path(__file__).parent / "0.1.0/interface.json").read_bytes())


def keys_of(value, prefix=""):
    if isinstance(value, dict):
        return {found for key in value for found in (prefix + key, *keys_of(value[key], f"{prefix}{key}."))}
    return {found for item in value for found in keys_of(item, prefix)} if isinstance(value, list) else set()


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_every_command_keeps_its_flags_and_their_choices(plain, command):
    shown = plain.guardian(*command.split(), "--help").stdout
    assert [
        word for word in RELEASED["commands"][command].replace(",", "").split() if word not in shown
    ] == []


def test_every_document_keeps_its_keys_and_its_exit_code(plain):
    plain.guardian("init", "--demo", ".")
    for command, released in RELEASED["documents"].items():
        document = json.loads(plain.guardian(*command.split(), code=released["exit"]).stdout)
        assert set(released["keys"].split()) - keys_of(document) == set(), command
        assert document.get("schema", 1) == 1


def test_what_cannot_run_exits_with_2(plain):
    for arguments in (["check"], ["check", "--no-such-flag"], ["explain", "no-such-rule"]):
        assert plain.guardian(*arguments, code=2).stderr


def test_every_rule_keeps_its_id_and_kind(plain):
    kinds = {rule["id"]: rule["kind"] for rule in plain.json("explain")["rules"]}
    assert RELEASED["rules"].items() <= kinds.items()


def test_every_setting_is_still_read(plain):
    config = "".join(f"{key}: {json.dumps(value)}\n" for key, value in RELEASED["settings"].items())
    assert plain.write({".guardian.yaml": config, "MEMORY.md": "# Memory\n"}).findings() == []


@pytest.mark.parametrize("name", RELEASED["python"])
def test_the_python_interface_keeps_its_fields_and_arguments_in_order(name):
    offered, released = getattr(memory_guardian, name), RELEASED["python"][name].split()
    parameters = inspect.signature(offered).parameters
    assert name in memory_guardian.__all__
    assert list(parameters)[: len(released)] == released
    added = list(parameters.values())[len(released) :]
    assert [parameter.name for parameter in added if parameter.default is parameter.empty] == []
    assert dataclasses.is_dataclass(offered) == (name in ("CheckReport", "StatusReport", "Finding"))


def test_the_severities_keep_their_values():
    assert [level.value for level in memory_guardian.Severity] == ["note", "warning", "error"]
