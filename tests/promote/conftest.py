import pytest
from support import DECISION, FIRST, LESSON, NOISE, SECOND


@pytest.fixture
def stale(ws):
    ws.commit(
        {
            "MEMORY.md": "# Memory\n",
            FIRST: f"# Billing\n\n## Plans\n\nAbout invoices:\n\n- {DECISION}\n  - Reviewed yearly\n\n"
            f"## Status\n\n- {NOISE}\n",
            SECOND: f"# Deploy\n\n- {LESSON}\n",
            "memory/sessions/session_2026-03-19_fresh.md": "- Decided that this one is too fresh to go\n",
        }
    )
    return ws
