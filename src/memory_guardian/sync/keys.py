"""Name each memory's folder in the remote. The name is the same on every machine, wherever the project is."""

import os
import re
from contextlib import suppress
from pathlib import Path

from memory_guardian.sync.settings import SyncSettings

_REMOTE_URL = re.compile(r'(?mi)^\s*\[remote "([^"\n]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\n]+?)"?\s*$')
_SCHEME_AND_LOGIN = re.compile(r"^(?:[a-z][a-z\d+.-]*://)?(?:[^/]*@)?")


def project_key(host: str, project: Path, settings: SyncSettings) -> str:
    """Return a project's folder in the remote, by its name or its remote URL, or "" if it has neither."""
    if name := settings.names.get(str(project)):
        return f"{host}/named+{_as_folder(name)}"
    url = remote_url(project)
    return f"{host}/{_as_folder(normalised(url))}" if url else ""


def home_key(host: str, root: Path) -> str:
    """Return the folder in the remote for a memory that belongs to no project, such as a subagent's."""
    parts = root.parts[-2:] if root.parent.name in ("agent-memory", "profiles") else root.parts[-1:]
    return f"{host}/own+{_as_folder('/'.join(parts))}"


def label_of(key: str) -> str:
    """Return a key as a person would write the project's URL or name."""
    return key.partition("/")[2].removeprefix("named+").removeprefix("own+").replace("+", "/")


def normalised(url: str) -> str:
    """Return a git URL without its scheme, login, port and ending, so that SSH and HTTPS URLs are equal."""
    rest = _SCHEME_AND_LOGIN.sub("", url.strip().lower().replace("\\", "/"))
    rest = re.sub(r"^([^/:]+):\d+/", r"\1/", rest) if "://" in url else rest.replace(":", "/", 1)
    return re.sub("/+", "/", rest).strip("/").removesuffix(".git").rstrip("/")


def remote_url(project: Path) -> str:
    """Return the URL of `origin` or the first remote. It parses git's config, as 50 runs of git are slow."""
    with suppress(OSError):
        git_dir = project / ".git"
        if git_dir.is_file():
            git_dir = project / os.fsdecode(git_dir.read_bytes()).strip().removeprefix("gitdir: ")
        if (git_dir / "commondir").exists():
            git_dir /= os.fsdecode((git_dir / "commondir").read_bytes()).strip()
        urls = dict(reversed(_REMOTE_URL.findall(os.fsdecode((git_dir / "config").read_bytes()))))
        return str(urls.get("origin") or next(reversed(urls.values()), ""))
    return ""


def _as_folder(name: str) -> str:
    return re.sub(r"[^\w.-]+", "+", name.casefold()).strip("+.")
