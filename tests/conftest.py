"""Every test gets its own HOME, git identity and date, and drives real repositories."""

import os
import signal
from pathlib import Path

import pytest
from forked import home_variables
from hypothesis import HealthCheck, settings
from support import LOG, TODAY, Workspace, log

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5_000)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

_INHERITED = (
    "GIT_",
    "GUARDIAN_",
    "XDG_",
    "CLAUDE_",
    "OPENCLAW_",
    *("MAENIFOLD_", "CODEX_", "GEMINI_", "HERMES_", "SERENA_"),
    "PYTHONDONTWRITEBYTECODE",
    "COLUMNS",
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    if (pip_settings := Path.home() / ".config/pip").exists():  # one test installs from a package index
        monkeypatch.setenv(
            "PIP_CONFIG_FILE", os.environ.get("PIP_CONFIG_FILE", str(pip_settings / "pip.conf"))
        )
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        monkeypatch.delenv(name)
    fixed = {
        **home_variables(folder),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GUARDIAN_TODAY": TODAY,
        "GUARDIAN_DEBUG": "1",
        "TZ": "UTC",
    }
    for name, value in (
        fixed | dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{TODAY}T09:00:00Z")
    ).items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def plain(tmp_path):
    """A folder outside git."""
    return Workspace(tmp_path / "work")


@pytest.fixture
def ws(plain):
    """A repository with no commits."""
    plain.git("init", "-q")
    return plain


@pytest.fixture
def hooked(ws):
    """An OpenClaw workspace with one committed log, and the hooks installed."""
    ws.commit({"SOUL.md": "# Soul\n", "MEMORY.md": "# Memory\n", LOG: log("A", "B", "C")})
    ws.guardian("hook", "install")
    return ws
