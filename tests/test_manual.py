"""The manual says what the program does."""

import os
import re
import runpy
import sys
from pathlib import Path

import pytest
from support import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.fixture
def demo(plain, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    plain.guardian("init", "--demo", ".")
    return plain


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "console")], ids=lambda p: p.name)
def test_examples_print_the_lines_that_they_show(demo, page):
    for step in re.split(r"(?m)^\$ ", "".join(examples(page, "console")))[1:]:
        command, *shown = step.splitlines()
        is_refused = "Guardian stopped" in step
        said = demo.run(["sh", "-c", command], stdin="q\n", code=int(is_refused)).said
        for line in shown:
            assert line.removesuffix("...") in said, command


def test_the_python_example_runs(demo):
    [example] = examples(PROJECT / "docs/commands.md", "python")
    printed = demo.run([sys.executable, "-c", example]).stdout
    assert printed == "MEMORY.md 8 memory/permanent/launch-plan.md is missing\ngreen\n"


def test_the_example_config_is_valid(demo):
    [example] = examples(PROJECT / "docs/configuration.md", "yaml")
    assert [
        finding.severity for finding in demo.write({".guardian.yaml": example}).findings("duplicate")
    ] == ["note"]


def test_generated_pages_are_current():
    for name, page in runpy.run_path(str(PROJECT / "docs/generate.py"))["PAGES"].items():
        assert (PROJECT / "docs" / name).read_text(encoding="utf-8") == page(), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose):
        text = (page.parent / path if path else page).read_text(encoding="utf-8", errors="replace").lower()
        headings = [
            re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings
