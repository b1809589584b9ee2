"""The settings in .guardian.yaml: their names, defaults and checking."""

import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from memory_guardian.model import hosts
from memory_guardian.model.errors import GuardianError
from memory_guardian.model.findings import RULE_IDS
from memory_guardian.model.layout import is_markdown
from memory_guardian.model.safe_yaml import Node, YamlError, load

CONFIG_FILE = ".guardian.yaml"
Setting: TypeAlias = bool | int | float | str | tuple[str, ...]

#: Every key with its default, which also gives its type, and its line in the manual.
SETTINGS: dict[str, tuple[Setting, str]] = {
    "version": (1, "The format of this file."),
    "layout": ("", "Use this layout instead of detecting one."),
    "paths.memory": ("", "The memory folder."),
    "paths.index": ("", "The index. Setting it makes an index required."),
    "paths.sessions": ("", "The folder of session logs."),
    "paths.permanent": ("", "The folder that `promote` writes to."),
    "paths.archive": ("", "The folder that archived sessions go to."),
    "paths.include": ((), "More folders of notes."),
    "paths.exclude": ((), "Patterns for what is not memory."),
    "paths.generated": ((), "More patterns for files that a program writes."),
    "paths.working_state": ((), "More patterns for files that are rewritten as routine."),
    "limits.file_lines": (300, "`file-too-long` above this."),
    "limits.stale_days": (7, "`stale-session` when older than this."),
    "limits.file_mb": (32.0, "A larger file is `unreadable`."),
    "limits.files": (100_000, "Memory with more files is refused."),
    "limits.depth": (32, "Memory with deeper folders is refused."),
    "limits.total_mb": (512.0, "Memory with more Markdown is refused."),
    "zones.yellow": (2_000, "Lines, archive left out, at which yellow starts."),
    "zones.orange": (3_000, "Likewise orange."),
    "zones.red": (5_000, "Likewise red."),
    "sessions.pattern": (r"session_20\d\d-\d\d-\d\d_.*\.md", "Names must match this, in any letter case."),
    "sessions.warn_files": (200, "`session-count` warns above this."),
    "sessions.error_files": (500, "It is an error above this."),
    "sessions.warn_mb": (50.0, "`session-disk` warns above this."),
    "sessions.error_mb": (100.0, "It is an error above this."),
    "host.lines": (0, "Lines of MEMORY.md that the host loads. 0 takes the layout's figure."),
    "host.chars": (0, "Characters that it loads of each file. Likewise."),
    "host.total_chars": (0, "Characters that it loads in all. Likewise."),
    "host.warn_share": (0.9, "`not-loaded` warns from this share of a cap."),
    "loss.lines": (20, "Losing this many lines of a note is `lost-content`."),
    "loss.min_lines": (3, "So is losing this many, if they are more than `loss.share` of it."),
    "loss.share": (0.5, "See `loss.min_lines`."),
    "duplicates.similarity": (0.8, "How alike a reworded statement must be."),
    "duplicates.min_words": (6, "Shorter statements are never duplicates."),
    "duplicates.passage_words": (40, "The shortest passage that counts between session logs."),
    "duplicates.template_copies": (5, "Text in this many notes or sections is boilerplate."),
    "decay.half_life_days": (30.0, "Days in which a weight halves."),
    "decay.sequential_grace_days": (7, "Grace for thinking/sequential."),
    "decay.workflow_grace_days": (14, "Grace for thinking/workflow and thinking/workflows."),
    "decay.grace_days": (14, "Grace for every other note."),
    "decay.subtract_grace": (False, "Count from the end of the grace, for a smooth curve."),
    "decay.flag_below": (0.25, "Notes below this weight are flagged for review."),
    "decay.active_hours": (48, "A note used within this time is active."),
    "budget.system_prompt": (2_000, "Tokens taken as given for the system prompt."),
    "budget.index": (1_500, "Target for MEMORY.md."),
    "budget.session": (1_000, "Target for today's session."),
    "budget.search": (500, "Target for search results, and the size that `search` keeps to."),
    "budget.window": (200_000, "The context window."),
    "migration.permanent_lines": (5_000, "The trigger fires above this."),
    "migration.value_stack_items": (100, "Likewise."),
    "migration.batch_links": (50, "Likewise."),
    "destinations.decision": ("business-strategy.md", "Under the permanent folder, like all destinations."),
    "destinations.infrastructure": ("outreach-infrastructure.md", "Hosts, schedules, paths and settings."),
    "destinations.project": ("projects/{name}.md", "`{name}` is the project's."),
    "destinations.preference": ("user-system.md", "What the user wants."),
    "destinations.lesson": ("lessons.md", "Causes, and rules for next time."),
    "destinations.todo": ("open-tasks.md", "Tasks still open."),
    "destinations.credential": ("credentials.md", "What each credential is for. Never its value."),
    "search.model": ("Xenova/all-MiniLM-L6-v2", "An ONNX embedding model: a hub name or a folder."),
}
_LEVELS = ("off", "note", "warning", "error")
_DEFAULTS: dict[str, Setting] = {
    **{key: default for key, (default, _) in SETTINGS.items()},
    **{f"rules.{rule}": "" for rule in RULE_IDS},
    **{f"ignore.{rule}": () for rule in RULE_IDS},
}
_SECTIONS = {key.partition(".")[0] for key in _DEFAULTS if "." in key}
_SHARES = ("host.warn_share", "loss.share", "duplicates.similarity", "decay.flag_below")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Config:
    values: Mapping[str, Setting] = field(default_factory=dict)

    def get(self, key: str) -> Setting:
        return self.values.get(key, _DEFAULTS[key])

    def number(self, key: str) -> float:
        value = self.get(key)
        assert isinstance(value, int | float)
        return value

    def whole(self, key: str) -> int:
        return int(self.number(key))

    def megabytes(self, key: str) -> int:
        return int(self.number(key) * 1024 * 1024)

    def text(self, key: str) -> str:
        return str(self.get(key))

    def patterns(self, key: str) -> tuple[str, ...]:
        value = self.get(key)
        assert isinstance(value, tuple)
        return value


def parse_config(text: str, source: str) -> Config:
    if all(line.strip()[:1] in "#" for line in text.split("\n")):
        return Config()  # nothing but comments: spare the import of YAML
    values: dict[str, Setting] = {}
    lines: dict[str, int] = {}
    try:
        for key, node in _flatten(load(text, unique_keys=True)):
            if node.value not in ("", "~", "null"):
                values[key], lines[key] = _convert(key, node), node.line
        config = Config(values)
        _check_order(config, lines)
    except YamlError as error:
        raise GuardianError(f"{source}:{error.line}: {error}.", "Mend that line, or remove it.") from None
    return config


def nearest(word: str, choices: Collection[str]) -> str:
    from difflib import get_close_matches

    same_ending = [choice for choice in choices if choice.endswith("." + word.rpartition(".")[2])]
    return get_close_matches(word, same_ending or sorted(choices), 1, 0)[0]


def inner_path(text: str) -> str | None:
    """`text` as a tidy relative path, or None if it leads out of its folder or into .git."""
    path = posixpath.normpath(text.strip().replace("\\", "/"))
    if re.match(r"[/~]|[A-Za-z]:", path) or "\0" in path or {"..", ".git"} & set(path.lower().split("/")):
        return None
    return "" if path == "." else path


def _flatten(node: Node | None, section: str = "") -> list[tuple[str, Node]]:
    if node is None or node.value == "":
        return []
    if not isinstance(node.value, dict):
        example = next(key for key in _DEFAULTS if key.startswith(section) and "." in key)
        raise YamlError(
            f"expected lines of 'key: value' here, such as '{example.removeprefix(section)}: ...'", node.line
        )
    found = []
    for name, child in node.value.items():
        key = section + name.strip().lower()
        if key in _SECTIONS:
            found += _flatten(child, key + ".")
        elif key in _DEFAULTS:
            found.append((key, child))
        else:
            raise YamlError(
                f"unknown key '{key}'; the nearest is '{nearest(key, {*_DEFAULTS, *_SECTIONS})}'", child.line
            )
    return found


def _convert(key: str, node: Node) -> Setting:
    default = _DEFAULTS[key]
    items = node.value if isinstance(node.value, list) and isinstance(default, tuple) else [node]
    texts = [item.value.strip() for item in items if isinstance(item.value, str)]
    try:
        if len(texts) < len(items):
            raise ValueError("a list of paths" if isinstance(default, tuple) else "a single value")
        if isinstance(default, tuple):
            return tuple(_path(text) if key == "paths.include" else text.replace("\\", "/") for text in texts)
        if isinstance(default, bool):
            return _BOOLEANS[_choice(texts[0], _BOOLEANS)]
        return _text(key, texts[0]) if isinstance(default, str) else _number(key, texts[0], default)
    except ValueError as error:
        raise YamlError(f"'{key}' must be {error}", node.line) from None


def _number(key: str, text: str, default: float) -> float:
    whole = isinstance(default, int)
    if not re.fullmatch(r"(?:\d{1,12}|\d{1,3}(?:[,_]\d{3}){1,3})" if whole else r"\d{0,12}\.?\d{1,12}", text):
        raise ValueError(f"a {'whole ' * whole}number such as {default}, not '{text[:40]}'")
    value = float(text.replace(",", ""))
    if key in _SHARES and value > 1:
        raise ValueError("between 0 and 1")
    if value == 0 and key.startswith(("budget.", "zones.", "decay.half_life", "loss.lines", "loss.min")):
        raise ValueError("above 0")
    if key == "version" and value != 1:
        raise ValueError("1; a later format needs a later Guardian")
    return int(value) if whole else value


def _text(key: str, text: str) -> str:
    if key == "layout":
        return _choice(text, hosts.LAYOUT_NAMES)
    if key.startswith("rules."):
        return _choice({"false": "off", "warn": "warning"}.get(text.lower(), text), _LEVELS)
    if key == "sessions.pattern":
        try:
            re.compile(text)
        except (re.error, OverflowError) as error:
            raise ValueError(f"a regular expression ({error})") from None
    if (key.startswith("destinations.") or key == "paths.index") and not is_markdown(text):
        raise ValueError("a file that ends in .md")
    return _path(text) if key.startswith(("paths.", "destinations.")) else text


def _choice(text: str, choices: Collection[str]) -> str:
    if text.lower() not in choices:
        raise ValueError(f"one of {', '.join(choices)}, not '{text[:40]}'")
    return text.lower()


def _path(text: str) -> str:
    path = inner_path(text)
    if path is None:
        raise ValueError("a relative path that stays inside its folder")
    return path


def _check_order(config: Config, lines: Mapping[str, int]) -> None:
    for lower, upper in (("zones.yellow", "zones.orange"), ("zones.orange", "zones.red")):
        if config.number(lower) > config.number(upper):
            cause = f"'{lower}' ({config.get(lower)}) must not be above '{upper}' ({config.get(upper)})"
            raise YamlError(cause, lines.get(lower) or lines[upper])
