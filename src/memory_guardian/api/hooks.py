"""`hook`: install and remove the git hooks, and what they do when git runs them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from memory_guardian import hosts
from memory_guardian.api.check import Scope, Verdict, judge
from memory_guardian.changes import commit_context
from memory_guardian.errors import GuardianError
from memory_guardian.git.repo import SUBMODULE, Repo, is_in_hook, open_repo
from memory_guardian.guard import install, merge_driver
from memory_guardian.guard.install import HookOptions, HookStatus
from memory_guardian.guard.refusals import record_refusal
from memory_guardian.guard.trailers import add_trailers
from memory_guardian.hosts import HOSTS
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.findings import Finding
from memory_guardian.store.records import Refusals
from memory_guardian.text import wording
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace import discovery, disk
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.nested import nested_below, nested_in
from memory_guardian.workspace.set_up_places import remember_place
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Refusal:
    """Why a commit is refused, and the facts that decide which advice to give."""

    findings: tuple[Finding, ...]
    is_merging: bool
    #: Notes that the commit leaves out, which may be where the text went.
    untracked: tuple[str, ...]
    #: The consecutive refusals, including this one. None outside a real commit, as in `check --staged`.
    so_far: Refusals | None = None


def install_hooks(workspace: Workspace, options: HookOptions) -> tuple[HookStatus, list[str]]:
    """Install the hooks and the merge driver. Return the hooks' status, and any lines for the user to add.

    If another tool owns the hooks, only the driver is installed, and the lines are for that tool's settings.
    """
    _require_place_for_hooks(workspace)
    repo = workspace.require_repo("A commit hook")
    root = repo.prefix.rstrip("/") or "."
    if discovery.workspace_at(Place(workspace.root, workspace.today, workspace.root), workspace.root) is None:
        root = f"{workspace.layout.name}:{root}"  # detection would not find this layout
    status = install.hook_status(repo)
    remember_place(repo.git.folder)
    for memory in (*workspace.with_siblings(), *nested_in(workspace, workspace.site.markdown_files)):
        merge_driver.install(memory.require_repo("A merge driver"), memory.layout)
    if status.manager:
        return status, install.manager_lines(status.manager, root, options)
    # Installing again, for an upgrade or a second memory, must not start to refuse unattended commits.
    install.install(repo, root, HookOptions(options.mend or status.mend, options.notify or status.notify))
    return install.hook_status(repo), []


def beyond_the_hooks(workspace: Workspace) -> Iterator[str]:
    """Yield a warning if git ignores some notes, since no commit hook can guard those."""
    memory = workspace.on_disk()
    if ignored := [path for path in memory.notes if path in memory.tree.ignored()]:
        yield (
            f"Git ignores {wording.listed(ignored, 2)}, which no commit hook can guard. "
            f"To guard all notes, keep this running: {workspace.command('watch', '--mend')}"
        )


def _require_place_for_hooks(workspace: Workspace) -> None:
    host, watch = HOSTS[workspace.layout.name], workspace.command("watch")
    if host.replaces_hooks and (workspace.repo is None or (workspace.folder / ".git").exists()):
        cause = f"{host.name} replaces the git hooks of its memory, so Guardian's would not last."
        raise GuardianError(cause, f"Keep this running instead: {watch}")
    if workspace.repo is None:
        other = f"guardian init --agent {host.name}" if host.adapter else watch
        cause = f"{workspace.root} is in no git repository, so no commit hook can guard it."
        raise GuardianError(cause, f"Run `git init` there or, to guard it as the agent writes: {other}")


def uninstall_hooks(place: Place) -> bool:
    """Remove the hooks and the merge driver. Return False if there were no hooks."""
    merge_driver.uninstall(repo := repo_at(place))
    return install.uninstall(repo)


def judge_commit(place: Place, roots: Sequence[str]) -> Verdict:
    """Check what is staged in the workspaces that the hook was installed for."""
    workspaces = list(_guarded(place, roots))
    if workspaces and workspaces[0].repo:
        install.note_run(workspaces[0].repo)
    return judge(workspaces, Scope(staged=True, quick=True))


def refusal_of(verdict: Verdict, failing: Sequence[Finding]) -> Refusal | None:
    """Return why the staged change must not be committed, or None if it may.

    In a hook, it also takes a snapshot and records the refusal.
    """
    if not failing:
        return None
    workspaces = [judged.workspace for judged in verdict.memories]
    is_merging = bool(commit_context.merged_commits(workspaces[0].require_repo("--staged")))
    untracked = (path for workspace in workspaces for path in commit_context.untracked_notes(workspace))
    counts = [record_refusal(workspace) for workspace in workspaces] if is_in_hook() else [None]
    return Refusal(tuple(failing), is_merging, tuple(untracked), counts[0])


def unseen_changes(verdict: Verdict) -> Iterator[str]:
    """Yield a notice if the commit updates a submodule in memory, since the hook cannot look inside it."""
    for workspace in (judged.workspace for judged in verdict.memories):
        if any(
            d.new and d.new.mode == SUBMODULE for d in workspace.require_repo("A commit").staged_differences
        ):
            yield from (f"guardian: {notice}" for notice in workspace.submodule_notices())


def record_allowed(place: Place, roots: Sequence[str], message: Path) -> None:
    """Add a trailer to the commit message for each kind of damage that someone has accepted."""
    for workspace in _guarded(place, roots):
        add_trailers(workspace, message)


def _guarded(place: Place, roots: Sequence[str]) -> Iterator[Workspace]:
    """Yield the workspaces at these roots, each given as [LAYOUT:]DIR.

    Broken settings raise an error only if the commit may affect memory.
    """
    for root in roots:
        layout, _, path = root.partition(":")
        is_named = layout in HOSTS and bool(path)
        folder = (place.folder / (path if is_named else root)).resolve()
        try:
            yield from (
                [discovery.as_layout(place, folder, layout, is_named=True)]
                if is_named
                else _found(place, folder)
            )
        except GuardianError:
            usual = hosts.detect(disk.listing(folder))
            staged = _staged_paths(folder)
            if any(
                is_markdown(p) or p == CONFIG_FILE or any(one.watches(p) for one in usual) for p in staged
            ):
                raise


def _found(place: Place, folder: Path) -> list[Workspace]:
    """Return the memories at a hook's folder, even if they were just deleted or moved one folder down.

    The list is empty on a branch that has no memory.
    """
    found = discovery.workspace_at(place, folder) or discovery.workspace_at(place, folder, "HEAD")
    if found is None and folder.is_dir():
        below = sorted(
            {path.partition("/")[0] for path in _staged_paths(folder) if "/" in path and is_markdown(path)}
        )
        found = next(filter(None, (discovery.workspace_at(place, folder / name) for name in below)), None)
    if found is None:
        return nested_below(place, folder, _staged_paths(folder)) if folder.is_dir() else []
    staged = found.usable_repo.staged_differences if found.usable_repo else []
    return [*found.with_siblings(), *nested_in(found, (difference.path for difference in staged))]


def _staged_paths(folder: Path) -> list[str]:
    repo = open_repo(folder)
    return [difference.path for difference in repo.staged_differences] if repo else []


def repo_at(place: Place) -> Repo:
    folder = place.folder.resolve()
    if repo := open_repo(folder):
        return repo
    raise GuardianError(
        f"{folder} is not in a git repository.", "Run this in the repository that holds memory."
    )
