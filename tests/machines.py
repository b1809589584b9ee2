"""Several users' home folders, each with projects whose memory Claude Code keeps."""

import re

from support import Workspace


class Machine:
    def __init__(self, home):
        self.home = Workspace(home.resolve())

    def project(self, name, url=""):
        """A project with a remote URL, in which the host has been started once."""
        project = Workspace(self.home / name)
        if not (project / ".git").exists():
            project.git("init", "-q")
            project.git("remote", "add", "origin", url or f"https://example.invalid/me/{name}.git")
        self.memory(name)
        return project

    def memory(self, name="pottery"):
        slug = re.sub("[^A-Za-z0-9]", "-", str(self.home / name))
        return Workspace(self.home / f".claude/projects/{slug}/memory")

    def notes(self, name="pottery"):
        root = self.memory(name).root
        return {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*.md")}

    def guardian(self, *args, **options):
        return self.home.guardian(*args, home=self.home.root, **options)
