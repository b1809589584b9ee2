"""Write the pages that come from the source: rules.md, and the table in configuration.md. Run `make docs`."""

from pathlib import Path

from memory_guardian.memory.config import keys_of
from memory_guardian.memory.settings import Config
from memory_guardian.rules import RULES

DOCS = Path(__file__).parent
TABLE = "## Every setting\n"
INTRO = """# Rules

<!-- Written by `make docs` from the docstrings in src/memory_guardian/rules/. -->

Only a **damage** error that a commit introduces can stop it. **Upkeep** never does. To change a rule's level
or silence a finding, see [configuration](configuration.md). `guardian explain RULE` prints the same text.

| Rule | Kind | Finds |
|---|---|---|
"""


def rules_page():
    rows = "".join(
        f"| [`{rule.id}`](#{rule.id}) | {rule.kind} | {rule.summary} |\n" for rule in RULES.values()
    )
    return INTRO + rows + "".join(f"\n## {rule.id}\n\n{rule.explanation}\n" for rule in RULES.values())


def configuration_page():
    def shown(default):
        return (
            ""
            if default in ("", (), None)
            else f"`{str(default).lower() if isinstance(default, bool) else default}`"
        )

    settings = [(name, key.default, key.meaning) for name, key in keys_of(Config()).items()]
    rows = "".join(f"| `{key}` | {shown(default)} | {text} |\n" for key, default, text in settings)
    written = (DOCS / "configuration.md").read_text(encoding="utf-8").partition(TABLE)[0]
    return f"{written}{TABLE}\n| Key | Default | Meaning |\n|---|---|---|\n{rows}"


PAGES = {"rules.md": rules_page, "configuration.md": configuration_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8")
