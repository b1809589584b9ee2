"""Today's date, which the user may set."""

import os
from datetime import date

from memory_guardian.errors import GuardianError


def current_date(chosen: str | None = None) -> date:
    """Return the `chosen` date, else GUARDIAN_TODAY, else the real date."""
    text = chosen or os.environ.get("GUARDIAN_TODAY")
    try:
        today = date.fromisoformat(text.strip()) if text else date.today()
    except ValueError:
        today = date.min
    if not 1970 < today.year < 9000:
        raise GuardianError(f"'{text}' is not a date.", "Give --today and GUARDIAN_TODAY as YYYY-MM-DD.")
    return today
