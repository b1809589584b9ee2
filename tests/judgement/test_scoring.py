"""How blocks are scored. None of these has a cue word that settles it, so only the learned model can."""

import pytest
from support import memory_of

from memory_guardian.promotion.review import review_of

LASTING = [
    "## Server setup\n- Nightly backup script `/opt/backup/run.sh` runs at 03:00 through cron and "
    "keeps 14 copies",
    "## Gateway config\n- The gateway binds to `127.0.0.1:18789`, "
    "and its settings are in `~/.gateway/config.json`",
]
PASSING = [
    "## Heartbeat 14:30\n- Checked the inbox and the calendar, nothing new to report",
    "## Status\n- Posted 3 replies today, 12 likes so far",
]


def score(text):
    memory = memory_of({"sessions/2026-01-01.md": text})
    return review_of(memory, memory.sessions[0]).candidates[0].score


@pytest.mark.parametrize("lasting", LASTING)
@pytest.mark.parametrize("passing", PASSING)
def test_what_lasts_scores_well_above_what_passes(lasting, passing):
    assert score(lasting) > score(passing) + 0.3
