"""Who last changed some lines of a file, from `git blame`."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from memory_guardian.errors import GitError
from memory_guardian.git.repo import Repo

_RECORD = re.compile(
    r"(?m)^([0-9a-f]{40,64}) .*\nauthor (.*)\n.*\nauthor-time (\d{1,11})\nauthor-tz ([+-]\d\d)(\d\d)\n"
    r"(?:(?:committer|summary).*\n)*(boundary\n)?"
)


class Blame(NamedTuple):
    #: All zeros for lines that are not committed.
    commit: str
    author: str
    day: date


def last_change(repo: Repo, path: str, line: int, end_line: int) -> Blame | None:
    """Return the newest change among these lines on the disk. Moving a line to another file is no change.

    Return None for a file that git does not track, and for lines that are older than a shallow clone.
    """
    options = ("--porcelain", "-w", "-M", "-C", "--encoding=UTF-8", "--no-ignore-revs-file")
    span = f"-L{line},{end_line}"
    try:
        output = repo.git.text("-c", "protocol.allow=never", "blame", *options, span, "--", repo.full(path))
    except GitError:
        return None
    changes = []
    for commit, author, seconds, hours, minutes, is_first in _RECORD.findall(output):
        if not (is_first and repo.is_shallow):
            offset = timedelta(hours=int(hours), minutes=int(hours[0] + minutes))
            day = (datetime.fromtimestamp(int(seconds), UTC) + offset).date()
            changes.append((not commit.strip("0"), int(seconds), Blame(commit, author, day)))
    return max(changes)[-1] if changes else None
