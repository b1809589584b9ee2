"""What `forget` has found, and where copies remain, as text."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from memory_guardian.api.forget import Remains
from memory_guardian.api.proposals import Proposal
from memory_guardian.forgetting.mentions import Mention, Why
from memory_guardian.render import terminal
from memory_guardian.render.plan import warnings
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.text import credentials_file, wording

_FEW = 3
_REASONS = {Why.WORDS: "", Why.BELONGS: "(belongs to the above) ", Why.NAME: "(the file's name) "}


def mention_lines(
    mentions: Sequence[Mention], kept: Collection[int] = (), *, verbose: bool = False
) -> Iterator[Line]:
    """Yield the mentions, numbered and under their notes' paths. Those to be removed are ticked.

    Unless `verbose`, a long run of statements that only belong to a mention is cut short.
    """
    for (path, is_past), in_note in groupby(
        enumerate(mentions, 1), lambda pair: (pair[1].path, pair[1].is_past)
    ):
        yield Styled(f"{path} (only in commits and snapshots)" if is_past else path, "bold")
        for (why, is_kept), group in groupby(in_note, lambda pair: (pair[1].why, pair[0] in kept)):
            run, box = list(group), Styled("[ ]", "dim") if is_kept else Styled("[x]", "red")
            is_cut = why is Why.BELONGS and len(run) > 2 * _FEW and not verbose
            for number, mention in run[:_FEW] if is_cut else run:
                first, *rest = terminal.wrap(_REASONS[why] + mention.text[:2_000], 9) or [""]
                yield [f"{number:>4} ", box, f" {first}"]
                yield from (" " * 9 + line for line in rest)
            if is_cut:
                more = (
                    f"{run[_FEW][0]}-{run[-1][0]}: {len(run) - _FEW:,} more of these (--verbose lists them)"
                )
                yield ["     ", box, f" {more}"]


def summary_lines(proposal: Proposal) -> Iterator[Line]:
    """Yield what the list of statements does not show: deleted and renamed files, and any remarks."""
    plan = proposal.plan
    moves = {change.moved_from: change.path for change in plan.changes if change.moved_from}
    yield from (f"{old} is renamed to {new}." for old, new in moves.items())
    if deleted := [c.path for c in plan.changes if c.after is None and c.path not in moves]:
        yield f"These would be empty, so they are deleted and unlisted: {wording.listed(deleted, 10)}"
    yield from warnings(plan, proposal.brought)


def remains_lines(remains: Remains, *, is_purged: bool) -> Iterator[Line]:
    """Yield each place that still holds the text, and what to do about it there."""
    if places := list(_places(remains, is_purged=is_purged)):
        yield from (Styled("The text may still be in:", "bold"), *places)


def _places(remains: Remains, *, is_purged: bool) -> Iterator[Line]:
    if not is_purged:
        yield "  Guardian's snapshots, for `guardian undo`. To remove it there too, add --purge."
    if remains.files:
        yield f"  files that Guardian cannot edit: {wording.listed(remains.files, 10)}"
    if remains.outside:
        yield f"  files outside memory, which you must edit: {wording.listed(remains.outside, 10)}"
    for name in map(credentials_file.name_in, remains.credentials):
        yield f"  the credentials file, as {name}. Delete its line, then run: guardian forget {name} --purge"
    yield from (f"  {copies}" for copies in remains.hosts)
    if remains.sync_remote:
        yield f"  the history of the sync remote {remains.sync_remote}, and your other machines' snapshots."
        yield "    Sync every machine, then empty that repository and sync again."
    for top, commits in remains.commits.items():
        yield f"  git's history in {top}, and in every clone. It was added in {wording.listed(commits, 10)}."
    if remains.commits and not remains.replacement:
        yield "    Guardian never rewrites history. Rotate the credential. To remove it too, put its value"
        yield "    in a file and run, in a fresh clone: git filter-repo --replace-text FILE"
    elif remains.commits:
        yield "    Guardian never rewrites history. To empty every line with these words in all files,"
        yield "    even a line that you kept, put this in a file:"
        yield f"      {remains.replacement}"
        yield "    and run, in a fresh clone: git filter-repo --replace-text FILE"
