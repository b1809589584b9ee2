"""A workspace to run Guardian and git in, and invented text to fill it with."""

import json
import os
import random
import re
import string
import subprocess
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

from forked import run_forked

import memory_guardian
from memory_guardian import hosts, rules
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import require_declared
from memory_guardian.memory.config import parse_config
from memory_guardian.memory.known_secrets import KnownSecrets
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.tree import Tree, file_of
from memory_guardian.rules import RULES
from memory_guardian.text.decoding import raw_text
from memory_guardian.text.paths import folders_above
from memory_guardian.workspace.overrides import configured

TODAY = "2026-03-20"
LOG = "memory/2026-03-19.md"
PROJECT = Path(__file__).parent.parent
GUARDIAN = [sys.executable, "-P", "-m", "memory_guardian"]


class Workspace:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.root / path

    def write(self, files):
        """None removes a file."""
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def read_unnumbered(self, path):
        """Without the random number in each credential's name."""
        return re.sub(r"CREDENTIAL_\d+", "CREDENTIAL_", self.read(path))

    def run(self, command, stdin="", cwd="", env=None, code=0):
        """`code` is the exit code to insist on. The result's `said` is both outputs."""
        done = subprocess.run(
            command,
            cwd=self.root / cwd,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        return _checked(done, code)

    def git(self, *args, **options):
        return self.run(["git", *args], **options).stdout.strip()

    def guardian(self, *args, stdin="", cwd="", env=None, code=0, prepare=None, home=None):
        """With an `env`, even an empty one, it starts afresh as a user's command does. So do all hooks."""
        if env is not None:
            return self.run([*GUARDIAN, *args], stdin, cwd, env, code)
        return _checked(run_forked(args, self.root / cwd, stdin, prepare, home), code)

    def json(self, *args, **options):
        return json.loads(self.guardian(*args, "--format", "json", **{"code": None} | options).stdout)

    def stage(self, files):
        self.write(files).git("add", "-A")
        return self

    def commit(self, files, message="Work", date=None):
        """Commit past any hook, and return the new id."""
        dated = [f"--date={date}T12:00:00Z"] if date else []
        self.stage(files).git("commit", "-q", "--no-verify", "--allow-empty", "-m", message, *dated)
        return self.git("rev-parse", "HEAD")

    def try_commit(self, *args, **options):
        """A real commit, hooks and all."""
        return self.run(["git", "commit", "-q", "-m", "Work", *args], **options)

    def findings(self, *rules):
        return list(memory_guardian.check(self.root, select=rules).findings)

    def places(self, *rules):
        return [(finding.path, finding.line) for finding in self.findings(*rules)]

    def files(self):
        """Every byte and mode outside .git, but for the random number in a credential's name."""
        paths = (path for path in self.root.rglob("*") if ".git" not in path.relative_to(self.root).parts)
        return {
            path.relative_to(self.root).as_posix(): (
                os.readlink(path)
                if path.is_symlink()
                else re.sub(rb"CREDENTIAL_\d{9}", b"CREDENTIAL_", path.read_bytes()),
                path.lstat().st_mode,
            )
            for path in paths
            if path.is_symlink() or path.is_file()
        }

    def state(self):
        return (
            self.files(),
            self.git("ls-files", "-sv"),
            self.git("rev-parse", "-q", "--verify", "HEAD", code=None),
        )


def _checked(done, code):
    done.said = done.stdout + done.stderr
    assert "Traceback" not in done.said, done.said
    assert code is None or done.returncode == code, f"exit {done.returncode}: {done.said}"
    return done


def sentence(seed):
    chance = random.Random(str(seed))
    words = (
        "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aiou") for _ in range(3)) for _ in range(8)
    )
    return " ".join(words).capitalize() + "."


def bullets(tag, count):
    return "".join(f"- {sentence((tag, number))}\n" for number in range(count))


def log(*sections, each=4):
    return "# Log\n" + "".join(f"\n## Section {name}\n\n{bullets(name, each)}" for name in sections)


def token(prefix="ghp_", length=36, alphabet=string.ascii_letters + string.digits, seed=0):
    return prefix + "".join(random.Random(f"{prefix}{seed}").choices(alphabet, k=length))


_LETTERS, _BECH32 = string.ascii_letters + string.digits, "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
_ALPHABETS = {
    "alnum": _LETTERS,
    "url": _LETTERS + "_-",
    "b64": _LETTERS + "+/",
    "digit": string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "bech32": _BECH32,
    "BECH32": _BECH32.upper(),
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "base32": string.ascii_uppercase + "234567",
}


def made_up(sample, chance):
    """A sample from the table of providers, with random characters for each {alphabet:length}."""
    sample = sample.replace("{uuid}", "{hex:8}-{hex:4}-4{hex:3}-a{hex:3}-{hex:12}")
    return re.sub(
        r"\{(\w+):(\d+)\}", lambda part: "".join(chance.choices(_ALPHABETS[part[1]], k=int(part[2]))), sample
    )


FIRST, SECOND = (f"memory/sessions/session_2026-01-0{day}_work.md" for day in (1, 2))
DECISIONS, LESSONS = "memory/permanent/business-strategy.md", "memory/permanent/lessons.md"
DECISION = "We decided to invoice monthly instead of per booking"
LESSON = "Lesson learned: always wait for the backup before migrating"
NOISE = "Checked the dashboard, nothing new"


def memory_of(files, layout="claude-code", config=""):
    """Memory that is on no disk, for tests of judgement."""
    tree = Tree(
        {path: file_of(text if isinstance(text, bytes) else text.encode()) for path, text in files.items()}
    )
    tree = replace(
        tree, folders={folder for path in files for folder in folders_above(path)}, exists=files.__contains__
    )
    settings, named = (
        parse_config(config.encode(), "config", hosts.HOSTS, RULES),
        hosts.named(layout, lambda _: ()),
    )
    memory = Memory(
        tree,
        configured(named, Path.home() / "nowhere", settings) if config else named,
        settings,
        date.fromisoformat(TODAY),
        known_secrets=KnownSecrets(notes=lambda: memory.documents.values()),
    )
    return memory


def found(files, *rule_ids, layout="claude-code"):
    """The findings in memory that is on no disk."""
    return list(rules.run(memory_of(files, layout), rules.choose(rule_ids)))


def fixed(files, *rule_ids, layout="claude-code", config="", selected=False):
    """Every file's text after `fix`, which must declare what it gives up and leave itself nothing to do."""
    draft = Draft(memory_of(files, layout, config))
    rules.mend(draft, rules.choose(rule_ids), are_selected=selected)
    require_declared(draft.plan("Fix"))
    assert [f for f in rules.run(draft.memory, rules.choose(rule_ids), with_a_fix=True) if f.fixable] == []
    return {path: raw_text(file.data)[0] for path, file in draft.memory.tree.files.items()}


def sections(titles, each=12):
    return "".join(f"\n## {title}\n\n{bullets(title, each)}" for title in titles)
