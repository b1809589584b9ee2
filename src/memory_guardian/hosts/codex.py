"""Codex: it generates all of memories/ and loads the summary. Each time, it deletes that folder's .git."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import basename, join

from memory_guardian import shell
from memory_guardian.hosts.entries import with_hook
from memory_guardian.hosts.host import (
    SKILL,
    Adapter,
    Evidence,
    Footprint,
    Host,
    Kit,
    Listing,
    Marker,
    Setup,
    home_folder,
    hook_group,
    layout_in,
)
from memory_guardian.hosts.loading import CutInTheMiddle
from memory_guardian.hosts.settings_text import SettingsFile, Syntax
from memory_guardian.memory.caps import Cap
from memory_guardian.memory.layout import Layout

_OWN_NAMES = {"memory_summary.md", "raw_memories.md", "rollout_summaries/"}
_GUIDES = ("memory_summary.md", "MEMORY.md")
_TIMEOUT_SECONDS = 30
#: 2,500 tokens, of 4 bytes each.
_SUMMARY_BYTES = 10_000


def _layout(ls: Listing, folder: str) -> Layout:
    """A note under extensions/ad_hoc is the host's own way of being asked to remember something."""
    return layout_in(
        "codex",
        folder,
        finds_orphans=False,
        instructions=("AGENTS.md",),
        caps=(
            Cap(
                join(folder, "memory_summary.md"), CutInTheMiddle(0.5, 0.5, counts_bytes=True), _SUMMARY_BYTES
            ),
        ),
        is_hosts_own=True,
        takes_layers=False,
        fact_notes=(("", join(folder, "extensions/ad_hoc/notes/{day}T00-00-00-remember.md")),),
        excluded=("phase2_workspace_diff.md",),
    )


def _with_unread_notes(layout: Layout, root: Path) -> Layout:
    """Codex loads the summary and searches MEMORY.md, so it never finds a note that neither mentions."""
    folder = root / layout.folder
    guides = b"".join((folder / name).read_bytes() for name in _GUIDES if os.access(folder / name, os.R_OK))
    why = (
        "is never loaded: Codex reads memory_summary.md and MEMORY.md, and neither mentions it. "
        "Move it to extensions/ad_hoc/notes/, from where Codex takes it into both."
    )
    paths = (join(layout.folder, note.name) for note in sorted(folder.glob("*.md")))
    unread = (
        path
        for path in paths
        if basename(path) not in (*_OWN_NAMES, *_GUIDES, "README.md")
        and layout.holds(path)
        and os.fsencode(basename(path)) not in guides
    )
    return replace(layout, unread=tuple((path, why) for path in unread))


def _folders(ls: Listing) -> Iterator[str]:
    return (folder for folder in ("memories", "") if not _OWN_NAMES.isdisjoint(ls(folder)))


def _home() -> Path:
    return home_folder("CODEX_HOME", ".codex")


def _settings() -> tuple[SettingsFile, SettingsFile]:
    return SettingsFile(_home() / "config.toml", Syntax.TOML), SettingsFile(_home() / "hooks.json")


def _setup(_: Path, kit: Kit) -> Setup:
    """Codex warns at each start if both of its files have hooks, so the one that has them gets Guardian's."""
    config, hooks_file = _settings()
    around_a_call = hook_group(kit.native_hook, _TIMEOUT_SECONDS, "^(apply_patch|Bash)$")
    hooks = {
        "SessionStart": hook_group(kit.native_hook, _TIMEOUT_SECONDS),
        "PreToolUse": around_a_call,
        "PostToolUse": around_a_call,
    }
    file = hooks_file if hooks_file.path.exists() and not with_hook(config) else config
    entries = {file: ({"hooks": hooks}, f"`guardian hook agent` on {', '.join(hooks)}")}
    step = "Codex skips a new hook until you trust it: start codex, enter /hooks, and trust these three."
    return Setup(_home() / SKILL, step, entries)


def _footprint() -> Footprint:
    return Footprint(_settings(), [_home() / SKILL])


def _mcp_step(command: Sequence[str], root: Path) -> str:
    return "run: " + shell.join("codex", "mcp", "add", "guardian", "--", *command, str(root))


HOST = Host(
    "codex",
    "memories",
    _layout,
    (Marker(Evidence.OWN, _folders),),
    homes=lambda: [_home()] if (_home() / "memories").is_dir() else [],
    below=(".codex", "codex"),
    replaces_hooks=True,
    with_settings=_with_unread_notes,
    adapter=Adapter(_setup, lambda _: with_hook(*_settings()), home=lambda _: _home()),
    mcp_step=_mcp_step,
    project_footprint=lambda top: _footprint() if top == _home().resolve() else Footprint(),
    user_footprint=_footprint,
    user_instructions=lambda: [_home() / "AGENTS.md"],
    other_copies="Codex's sessions under ~/.codex, from which it may write the memory again",
)
