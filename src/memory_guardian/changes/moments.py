"""Parse a WHEN argument, which is a snapshot, a revision or a time."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from memory_guardian.errors import GuardianError
from memory_guardian.git import history
from memory_guardian.store import journal
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.dates import find_date
from memory_guardian.workspace.workspace import Workspace

_AGO = re.compile(r"(\d{1,4})[ .]?(d|w)(?:ays?|eeks?)?(?:[ .]ago)?")
_DAYS_BACK = {"today": 0, "yesterday": 1, "last week": 7}


def moment_of(workspace: Workspace, when: str, of_day: time) -> datetime | None:
    """Return the time that `when` names, or None if it is a snapshot, a revision or not a time.

    A date without a time gets the time `of_day`.
    """
    moment, repo = _parse(when.strip().lower(), workspace.today, of_day), workspace.repo
    is_a_state = moment and (store_of(workspace).find(when) or (repo and repo.commit_of(when)))
    return None if is_a_state else moment


def state_named(workspace: Workspace, when: str) -> str:
    """Return the revision or snapshot that `when` names. A date means the state at the end of that day."""
    moment = moment_of(workspace, when, time.max)
    if moment is None:
        return when
    repo = workspace.repo
    states = [(s.id, s.taken) for s in journal.past_states(store_of(workspace)) if s.taken <= moment][-1:]
    if repo and repo.head and (commit := history.last_commit_until(repo, moment)):
        states.insert(0, commit)
    if not states:
        raise GuardianError(
            f"There is no commit or snapshot from on or before {moment:%Y-%m-%d}.",
            f"`{workspace.command('log', '--since', f'{moment:%Y-%m-%d}', '--verbose')}` shows "
            "the later changes.",
        )
    return max(states, key=lambda state: state[1])[0]


def _parse(text: str, today: date, of_day: time) -> datetime | None:
    if ":" in text:
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(text.upper()).astimezone()
    ago = _AGO.fullmatch(text)
    back = int(ago[1]) * (7 if ago[2] == "w" else 1) if ago else _DAYS_BACK.get(text)
    day = find_date(text) if back is None else today - timedelta(days=back)
    return datetime.combine(day, of_day).astimezone() if day and "@{" not in text else None
