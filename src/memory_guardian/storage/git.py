"""Run git through GitPython, in bytes. Its index and object classes misread hooks' and newer repositories."""

import os
import subprocess
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from memory_guardian.model.errors import GitError, UnreadableError

# A private repository must not inherit a hook's GIT_INDEX_FILE, nor the user's hooks and filters.
_PRIVATE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_KEPT_VARIABLES = ("GIT_EXEC_PATH", "GIT_PYTHON_")


@dataclass(frozen=True)
class Git:
    folder: Path
    #: True to run apart from the user's git settings and variables.
    isolated: bool = False
    bare: bool = False

    def run(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> bytes:
        process = self._start(args)
        output, errors = process.proc.communicate(stdin)
        if process.proc.returncode not in ok:
            said = (errors or output).decode(errors="replace").strip() or "it was stopped"
            command = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise GitError(f"git {command} failed: {said}", "Mend that, then run this again.")
        return bytes(output)

    def text(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).rstrip("\n")

    def fields(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\0")[:-1]

    def blob(self, name: str, limit: int | None = None) -> bytes:
        reader = self._reader.proc
        reader.stdin.write(name.encode() + b"\n")
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) != 3:
            if not header:
                del self.__dict__["_reader"]
            raise UnreadableError("is missing from git's object store")
        if limit is not None and int(header[2]) > limit:
            reader.kill()  # quicker than reading it all only to throw it away
            del self.__dict__["_reader"]
            raise UnreadableError("is past the size limit (limits.file_mb)")
        data = bytes(reader.stdout.read(int(header[2])))
        reader.stdout.read(1)
        return data

    def blob_name(self, spec: str) -> str:
        return self.text("rev-parse", "-q", "--verify", spec, ok=(0, 1, 128))

    def has_objects(self, names: Collection[str]) -> set[str]:
        answer = self.text("cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in names).encode())
        return {
            line.split()[0] for line in answer.splitlines() if not line.endswith(("missing", "ambiguous"))
        }

    @cached_property
    def _reader(self) -> Any:
        return self._start(("cat-file", "--batch"))

    def _start(self, args: Sequence[str]) -> Any:
        try:
            import git
        except ImportError:
            raise GitError("git was not found.", "Install git, or put it on PATH.") from None
        with _environment(_PRIVATE if self.isolated else None):
            command = ["git", *(["--git-dir=.", "-c", "core.fsync=committed"] if self.bare else []), *args]
            try:
                runner: Any = git.Git(self.folder)
                return runner.execute(command, istream=subprocess.PIPE, as_process=True)
            except git.GitCommandNotFound:
                raise GitError("git could not be started.", "Install git, or put it on PATH.") from None


def nul_separated(paths: Collection[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


@contextmanager
def _environment(private: Mapping[str, str] | None) -> Iterator[None]:
    """GitPython can add variables for one command, but cannot take any away."""
    if private is None:
        yield
        return
    names = [name for name in os.environ if name.startswith("GIT_") and not name.startswith(_KEPT_VARIABLES)]
    saved = {name: os.environ.pop(name) for name in names}
    os.environ.update(private)
    try:
        yield
    finally:
        for name in private:
            del os.environ[name]
        os.environ.update(saved)
