"""Draw review.svg: the screen of `guardian promote` in the demo workspace. Run `make docs`."""

import asyncio
import re
import tempfile
from datetime import date
from pathlib import Path

from memory_guardian.api.demo import make_demo
from memory_guardian.api.promote import backlog_at
from memory_guardian.cli.review_screen import ReviewScreen
from memory_guardian.workspace.discovery import Place

TODAY = date(2026, 3, 20)


async def screenshot(folder):
    make_demo(folder, TODAY)
    screen = ReviewScreen(backlog_at(Place(folder, TODAY, folder)).board(), None, lambda: None)
    async with screen.run_test(size=(100, 24)) as pilot:
        await screen.workers.wait_for_complete()
        await pilot.pause()
        return screen.export_screenshot(title="guardian promote")


with tempfile.TemporaryDirectory() as scratch:
    picture = re.sub(r"(?s)@font-face \{.*?\}", "", asyncio.run(screenshot(Path(scratch))))  # no remote font
Path(__file__).with_name("review.svg").write_text(picture, encoding="utf-8")
