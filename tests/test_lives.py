"""Random lives of a workspace: an agent writes, commits happen, and Guardian's commands run in between.

After each step, every line that Guardian ever saw is on the disk, in git or in a snapshot, and no token is in
a commit. An undo right after a command is exact. For a long run, set LIVES to the number for each kind of
repository.
"""

import codecs
import os
import random
import re

import pytest
from support import TODAY, Workspace, sentence, token
from typer.testing import CliRunner

from memory_guardian.cli.app import app
from memory_guardian.errors import GuardianError, LossyPlanError

LIVES, STEPS = int(os.environ.get("LIVES", "1")), 25
KINDS = ("plain", "sha256", "reftable", "autocrlf", "filter", "sparse", "submodule", "worktree")
NOTES = (
    "MEMORY.md",
    "memory/2026-01-05.md",
    f"memory/{TODAY}.md",
    "memory/topic.md",
    "memory/permanent/lessons.md",
    "memory/far/a.md",
)
COMMANDS = (
    *("fix", "fix --commit", "promote", "promote --archive --commit", "promote --delete", "undo", "undo"),
    *(
        "recover --lost",
        "recover --lost --commit",
        "recover --accept",
        "recover --to HEAD",
        "recover --to HEAD~1",
    ),
)
MARK = re.compile(r"mark\d+x")
ROT13 = "tr A-Za-z N-ZA-Mn-za-m"


class Life:
    def __init__(self, ws, kind, seed):
        self.ws, self.chance, self.marks, self.seen = ws, random.Random(f"{kind}{seed}"), 0, set()
        self.line_end, self.story = "\r\n" if kind == "autocrlf" else "\n", []
        option = {"sha256": "--object-format=sha256", "reftable": "--ref-format=reftable"}.get(kind, "-q")
        if ws.run(["git", "init", option], code=None).returncode:
            pytest.skip(f"this git has no {kind}")
        ws.git("config", "core.autocrlf", str(kind == "autocrlf"))
        ws.git("config", "filter.rot.clean", ROT13)
        ws.git("config", "filter.rot.smudge", ROT13)
        attributes = "*.md filter=rot\n" if kind == "filter" else ""
        head = ws.commit(
            {".gitattributes": attributes, "SOUL.md": ""} | {path: self.lines(6) for path in NOTES}
        )
        self.git_dir = ws / ".git"
        if kind == "sparse":
            ws.git("sparse-checkout", "set", "--no-cone", "/*", "!/memory/far/")
        if kind == "submodule":
            (ws / "memory/other").mkdir()
            ws.git("update-index", "--add", "--cacheinfo", f"160000,{head},memory/other")
            ws.commit({".gitmodules": ""})
        if kind == "worktree":
            ws.git("worktree", "add", "-q", "../side")
            self.ws = Workspace(ws.root.with_name("side"))

    def lines(self, count):
        openings = ("- ", "- Lesson learned: always ", "- We decided that ", "\n## ")
        first, self.marks = self.marks, self.marks + count
        text = "".join(
            f"{self.chance.choice(openings)}mark{n}x {sentence(n)}\n" for n in range(first, self.marks)
        )
        return text.replace("\n", self.line_end)

    def guardian(self, command):
        """Whether it went through. A refusal with a cause is fine, and anything else is a bug."""
        result = CliRunner().invoke(app, ["-C", str(self.ws.root), *command.split()])
        is_refusal = isinstance(result.exception, GuardianError | SystemExit) and not isinstance(
            result.exception, LossyPlanError
        )
        if result.exception and not is_refusal:
            raise result.exception
        assert token()[:4] + "x" not in result.output
        return result.exit_code == 0 and (command.startswith("check") or "Done." in result.output)

    def write(self):
        path = self.chance.choice(NOTES[:-1])
        old = self.ws.read(path) if (self.ws / path).exists() else ""
        secret = f"- Key {token(seed=self.marks).replace('_', '_x')}{self.line_end}"
        how, text = self.chance.choice(
            [("append", old + self.lines(3))] * 3
            + [
                ("overwrite", self.lines(4)),
                ("secret", old + secret),
                ("repeat", old * 2),
                ("delete", None if old else ""),
            ]
        )
        self.story.append(f"{how} {path}")
        self.ws.write({path: text})

    def commit(self):
        self.ws.git("add", "-A")
        passes = self.guardian("check --staged --select secret")
        self.story.append(f"commit {passes}")
        if passes:
            self.ws.try_commit("--allow-empty")

    def command(self):
        command, before, marks = self.chance.choice(COMMANDS), self.ws.state(), self.marks_on_disk()
        self.story.append(command)
        if self.guardian(f"{command} --yes"):
            self.seen |= marks
            if command != "undo" and "--commit" not in command and self.chance.random() < 0.3:
                self.story.append("and undo")
                assert self.guardian("undo --yes"), self.story
                assert self.ws.state() == before, " | ".join(self.story)

    def marks_on_disk(self):
        return {mark for data, _ in self.ws.files().values() for mark in MARK.findall(data.decode())}

    def check(self):
        committed = self.ws.git("log", "--all", "-p", "--text")
        committed += codecs.encode(committed, "rot13")
        stores = (
            self.ws.git(f"--git-dir={store}", "log", "--all", "-p", "--text")
            for store in self.git_dir.glob("guardian/*.git")
        )
        assert self.seen <= self.marks_on_disk() | set(MARK.findall(committed + "".join(stores))), self.story
        assert token()[:4] + "x" not in committed, " | ".join(self.story)


@pytest.mark.parametrize("seed", range(LIVES))
@pytest.mark.parametrize("kind", KINDS)
def test_no_line_is_lost_and_no_token_committed(plain, kind, seed):
    life = Life(plain, kind, seed)
    for _ in range(STEPS):
        life.chance.choice([life.write, life.write, life.commit, life.command, life.command])()
        life.check()
