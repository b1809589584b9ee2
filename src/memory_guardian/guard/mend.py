"""What is done when nobody is there to read a refusal: keep both texts of a log, and move a secret out."""

from collections.abc import Collection, Sequence

from memory_guardian.analysis.damage import find_losses
from memory_guardian.analysis.loss import Loss
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.merge_back import merge_back
from memory_guardian.edits.vault import move_out, pointer_to
from memory_guardian.memory.findings import Finding, by_path
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Baseline, Memory


def overwritten_logs(memory: Memory, baselines: Sequence[Baseline], paths: Collection[str]) -> list[Loss]:
    """The losses in those of these paths that are dated logs, and are still there to be merged into."""
    logs = [path for path in paths if path in memory.notes and memory.notes[path].role is Role.SESSION]
    losses = (
        (loss for baseline in reversed(baselines) for loss in find_losses(baseline, memory)) if logs else ()
    )
    return [loss for loss in losses if loss.note.path in logs and not loss.is_slight]


def keep_both(draft: Draft, losses: Sequence[Loss]) -> None:
    """Merge the lost text into each log, which keeps all that it has now."""
    for loss in losses:
        if draft.file(loss.note.path) and not draft.note(loss.note.path).why_unreadable:
            merge_back(draft, loss.note.path, loss)


def move_secrets_out(on_disk: Draft, staged: Draft, findings: Sequence[Finding]) -> None:
    """Replace each value by one and the same pointer, in the staged note and in the one on the disk."""
    for path in by_path(findings):
        secrets = staged.note(path).unsilenced_secrets
        for secret in secrets:
            pointer_to(on_disk, secret, path)
        values, vault = {secret.value for secret in secrets}, on_disk.start.layout.credentials_file
        move_out(on_disk, path, [secret for secret in on_disk.note(path).secrets if secret.value in values])
        staged.take_in(vault, on_disk.file(vault))
        move_out(staged, path, secrets)
