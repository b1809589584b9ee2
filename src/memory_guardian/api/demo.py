"""`init --demo`: a small repository with a believable history, to try every command on."""

import re
from datetime import date, timedelta
from pathlib import Path

from memory_guardian.errors import GuardianError
from memory_guardian.git.command import Git
from memory_guardian.workspace import folders

_IDENTITY = {"user.name": "Demo agent", "user.email": "agent@example.invalid"}


def make_demo(folder: Path, today: date) -> None:
    """Make the sample repository, with a short history that ends just before today."""
    import yaml

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GuardianError(f"{folder} is not empty, and the demo overwrites nothing.", "Name a new folder.")
    script = folders.bundled("templates/demo.yaml").read_text(encoding="utf-8")
    dated = re.sub(r"\{(\d+) days ago\}", lambda match: str(today - timedelta(int(match[1]))), script)
    folder.mkdir(parents=True, exist_ok=True)
    # Ignore the user's git config, so that no hook or signing key of theirs is involved.
    git = Git(folder, isolated=True)
    git.run("init", "--quiet", "--initial-branch=main")
    for key, value in _IDENTITY.items():
        git.run("config", key, value)
    for commit in yaml.safe_load(dated):
        for path, text in commit["files"].items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        git.run("add", "--all")
        git.run("commit", "--quiet", "-m", commit["subject"], f"--date={commit['date']}T12:00:00")
