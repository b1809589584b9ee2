"""The repairs that `--mend` makes in unattended runs: restore a log's text, and move a secret out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from memory_guardian.analysis.loss import Loss
from memory_guardian.changes.judge import Transition, losses_in
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.put_back import put_back
from memory_guardian.edits.vault import move_out, pointer_to
from memory_guardian.guard import objections
from memory_guardian.guard.observe import Guard
from memory_guardian.memory.findings import Finding, by_path
from memory_guardian.memory.layout import Role
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class LogLosses:
    """The damage to logs in one change."""

    #: The losses to restore, and those taken as intended because they were restored once and removed again.
    accidents: tuple[Loss, ...] = ()
    meant: tuple[Loss, ...] = ()


def is_repairable(loss: Loss) -> bool:
    """Whether a guard may restore this text without asking. A log only grows, so it can keep both texts."""
    is_log = loss.note.role is Role.SESSION and loss.left is not None and not loss.left.why_unreadable
    return is_log and not loss.is_slight


def log_losses(workspace: Workspace, guard: Guard, change: Transition, paths: Collection[str]) -> LogLosses:
    """Return the losses in the logs among these paths, and record each as intended or as restored."""
    store, wanted = store_of(workspace), set(paths).difference(change.pulled)
    losses = [loss for loss in (losses_in(change) if wanted else ()) if loss.note.path in wanted]
    accidents, meant = list[Loss](), list[Loss]()
    for loss in filter(is_repairable, losses):
        (meant if objections.removed_before(store, guard, loss) else accidents).append(loss)
    for loss in (*meant, *accidents):
        made = objections.objection_to(guard, loss.note.path, loss.note, loss.left, loss)
        objections.remember(store, replace(made, is_overruled=loss in meant))
    if meant:
        objections.accept(workspace, meant)
    return LogLosses(tuple(accidents), tuple(meant))


def keep_both(draft: Draft, losses: Sequence[Loss]) -> None:
    """Restore the lost text to each log, and keep the log's current text too."""
    for loss in losses:
        if draft.file(loss.note.path) and not draft.note(loss.note.path).why_unreadable:
            put_back(draft, loss.note.path, loss, draft.start.today)


def move_secrets_out(on_disk: Draft, staged: Draft, findings: Sequence[Finding]) -> None:
    """Replace each secret with the same pointer in both the staged note and the note on disk."""
    for path in by_path(findings):
        secrets = staged.note(path).unsilenced_secrets
        for secret in secrets:
            pointer_to(on_disk, secret, path)
        values, vault = {secret.value for secret in secrets}, on_disk.start.layout.credentials_file
        move_out(on_disk, path, [secret for secret in on_disk.note(path).secrets if secret.value in values])
        staged.take_in(vault, on_disk.file(vault))
        move_out(staged, path, secrets)
