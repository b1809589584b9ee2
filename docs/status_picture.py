"""Take status.png: the top of the status page of the demo workspace. Run `make docs/status.png`."""

import shutil
import tempfile
from contextlib import chdir
from datetime import date
from pathlib import Path

from playwright.sync_api import sync_playwright

from memory_guardian.api.demo import make_demo
from memory_guardian.api.overview import overview_at
from memory_guardian.render.page.document import page_of
from memory_guardian.workspace.discovery import Place

TODAY = date(2026, 3, 20)
WIDTH = 1080

with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    folder = Path(scratch).resolve() / "harbour"
    make_demo(folder, TODAY)
    html = page_of(overview_at(Place(folder, TODAY, folder)))

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 800})
    page.set_content(html)
    latest = page.locator(".day").first
    latest.locator("summary").click()
    bottom = latest.evaluate("day => day.getBoundingClientRect().bottom + scrollY")
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom}
    page.screenshot(path=Path(__file__).with_name("status.png"), full_page=True, clip=clip)
