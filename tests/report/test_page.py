"""`status --format html`. What only a browser can tell is asked of Chromium, where there is one."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import Error, sync_playwright
from support import LOG, Workspace, bullets, token

BAIT = "<img src=https://example.invalid/x onerror=alert(1)><script>alert(1)</script>\"'{{ 7 * 7 }}"
STRUCK = '- ~~Parcels go with Dovepost~~ (outdated 2026-03-19: "Parcels go with Swiftline", memory/a.md)\n'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error as error:
            if "Executable doesn't exist" not in error.message:
                raise
            pytest.skip("needs `chromium` on the PATH, or `playwright install chromium`")


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file, offline. It must ask for nothing else, and break no rule of its own."""
    requests, messages = [], []

    def opened(html, width=1100, **options):
        (file := tmp_path / "status.html").write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.goto(file.as_uri())
        return page

    yield opened
    assert all(url.endswith("/status.html") for url in requests)
    assert messages == []


@pytest.fixture
def lived_in(ws):
    """OpenClaw's memory with a file past its cap, a struck statement, a reversed rule and a loss."""
    memory = f"# Memory\n\n{STRUCK}- Never deploy on Friday\n{bullets('long', 600)}"
    ws.commit({"SOUL.md": "# Soul\n", "MEMORY.md": memory, LOG: bullets("day", 20)}, date="2026-03-10")
    ws.commit({"MEMORY.md": memory.replace("Never", "Always"), LOG: "- Soup\n"}, date="2026-03-19")
    return ws


def page_of(ws, *arguments, **options):
    return ws.guardian("status", "--format", "html", *arguments, **options).stdout


def open_all(page):
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")


def test_the_lines_that_the_host_cuts_are_shaded_and_struck_words_are_marked(lived_in, visit):
    before = lived_in.state()
    page = visit(page_of(lived_in))
    assert lived_in.state() == before
    first, last = next(cap["cut"] for cap in lived_in.json("status")["caps"] if cap["cut"])
    page.locator(".sheet summary").first.click()
    shaded = page.locator("p.cut").evaluate_all("rows => rows.map(row => +row.dataset.line)")
    assert shaded == list(range(first, last + 1))
    assert page.locator(".miniature .cut").first.bounding_box()["height"] > 10
    assert page.locator("s").inner_text() == "Parcels go with Dovepost"


def test_a_day_opens_to_its_words_and_each_concern_has_a_command_that_runs(lived_in, visit):
    page = visit(page_of(lived_in))
    day = page.locator(".day").first
    assert not day.locator("del mark").first.is_visible()
    day.locator("summary").click()
    assert day.locator(".corrected mark").all_inner_texts() == ["Never", "Always"]
    assert "20 lost" in day.inner_text()
    commands = page.locator(".concern .command").all_text_contents()
    assert {"guardian recover", "guardian fix"} <= set(commands)
    for command in set(commands):
        assert "Usage" not in lived_in.guardian(*command.split()[1:], code=None).said


def test_users_text_stays_text_and_fits_a_phone(ws, visit):
    ws.git("config", "user.name", '{{ 7 * 7 }} & "Co"')
    name = "memory/" + "x" * 150 + ("" if sys.platform == "win32" else '"><img src=x>') + ".md"
    ws.commit({"SOUL.md": BAIT, "MEMORY.md": f"# {BAIT}\n[a](<{BAIT}>.md) {'w' * 900}\n", name: BAIT}, BAIT)
    page = visit(page_of(ws), width=360)
    open_all(page)
    assert page.locator("img, script, a").count() == 0
    assert BAIT in page.locator(".loaded").inner_text()
    assert BAIT in page.locator(".timeline").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_dark_mode_is_light_on_dark(lived_in, visit):
    def brightness(page, part):
        colour = page.evaluate(f"getComputedStyle(document.body).{part}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    html = page_of(lived_in)
    dark, light = visit(html, color_scheme="dark"), visit(html, color_scheme="light")
    assert brightness(dark, "backgroundColor") < 50 < 200 < brightness(dark, "color")
    assert brightness(light, "color") < 50 < 200 < brightness(light, "backgroundColor")


def test_no_credential_is_on_the_page(ws):
    password = token("", 14) + "7x"
    text = f"- Never share {token()}\n- The password is {password}\n- Log in with {password} first\n"
    ws.commit({"SOUL.md": text, "MEMORY.md": text, f"memory/{token()}.md": text}, f"Add {password}")
    ws.commit({"MEMORY.md": text.replace("first", "last")})
    html = page_of(ws)
    assert "Log in with [secret]" in html
    assert token()[4:16] not in html
    assert password[:8] not in html


def test_all_shows_each_memory_by_its_project_and_masks_what_another_knows(home, tmp_path):
    password = token("", 14) + "7x"
    for name, text in (("kiln", f"The password is {password}\n"), ("shed", f"Log in with {password}\n")):
        project = Workspace(tmp_path / name)
        kept = home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(project.root)) / "memory"
        Workspace(kept).write({"MEMORY.md": text})
    html = page_of(project, "--all")
    assert re.findall(r'class="name"><b>(\w+)', html) == ["kiln", "shed"]
    assert password not in html


def test_empty_memory_outside_git_and_an_ascii_pipe_still_give_a_page(plain):
    assert "No history yet" in page_of(plain.write({"SOUL.md": "", "MEMORY.md": ""}))
    html = page_of(
        plain.write({"MEMORY.md": "東\n".encode() + b"\xff\x1b"}), env={"PYTHONIOENCODING": "ascii"}
    )
    assert "&#26481;" in html or "東" in html


def test_76000_lines_stay_under_2_mb_even_if_every_character_is_escaped(ws):
    wide = "".join(f"- {number} {'<&>' * 300}\n" for number in range(1_000))
    logs = {f"memory/2026-03-{day:02}.md": bullets(day, 5_000) for day in range(1, 16)}
    ws.commit(logs | {"SOUL.md": "", "MEMORY.md": wide})
    html = page_of(ws)
    assert "76,000 lines" in html
    assert len(html.encode()) < 2_000_000
    assert "The rest is not quoted here" in html or "Goes on at line" in html


def test_no_other_command_loads_the_template_engine(lived_in):
    for command in (["status"], ["--help"], ["log", "--format", "markdown"]):
        assert "jinja2" not in lived_in.guardian(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
