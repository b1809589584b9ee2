"""Run git as a program, with input and output in bytes.

GitPython's index and object classes are not used: they misread repositories inside hooks, and newer
repository formats.
"""

import os
import re
import subprocess
import weakref
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from memory_guardian.errors import GitError, UnreadableError

# A private repository must not inherit a hook's GIT_INDEX_FILE, nor the user's hooks and filters.
# Git reads the literal /dev/null as "no file" on every system, while some builds for Windows reject "nul".
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
_IN_ENGLISH = {"LANGUAGE": "C", "LC_ALL": "C"}
#: GitPython runs these. Importing it takes longer than a hook's own work, so all else is started directly.
_PUBLISHING = frozenset({"commit", "fetch", "push"})
OLDEST_GIT = (2, 32)
_INSTALL = "Install git, or put it on PATH."
_READERS: weakref.WeakSet[Any] = weakref.WeakSet()


@dataclass(frozen=True)
class Git:
    folder: Path
    #: True to ignore the user's git configuration and GIT_ environment variables.
    isolated: bool = False
    bare: bool = False
    #: An index file to use in place of the one that git would.
    index: Path | None = None

    def run(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> bytes:
        """Run git and return its output. Raise `GitError` with git's message if the exit code is not `ok`."""
        process = self._start(args)
        output, errors = process.communicate(stdin)
        if process.returncode not in ok:
            said = (errors or output).decode(errors="replace").strip() or "it was stopped"
            command = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise GitError(f"git {command} failed: {said}", "Fix that, then retry.")
        return bytes(output)

    def text(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> str:
        """The output as text, without its last line end."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).rstrip("\n")

    def fields(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> list[str]:
        """Run a command that has `-z`, and return its NUL-separated output fields."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\0")[:-1]

    def blob(self, name: str, limit: int | None = None) -> bytes:
        """An object's bytes. Raises `UnreadableError` if it is missing or larger than `limit`."""
        if self._reader.returncode is not None:  # `stop_readers` has ended it
            del self.__dict__["_reader"]
        reader = self._reader
        reader.stdin.write(os.fsencode(name) + b"\n")
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) != 3 or not header[2].isdigit():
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

    def attributes(self, path: str, names: tuple[str, ...]) -> list[str]:
        """Return the values of these git attributes for a path. One process is reused for all paths."""
        if (path, names) not in self._known_attributes:
            self._known_attributes[path, names] = self._read_attributes(path, names)
        return self._known_attributes[path, names]

    @cached_property
    def _known_attributes(self) -> dict[tuple[str, tuple[str, ...]], list[str]]:
        return {}

    def _read_attributes(self, path: str, names: tuple[str, ...]) -> list[str]:
        if names not in self._attribute_readers:
            self._attribute_readers[names] = self._start(("check-attr", "-z", "--stdin", *names))
            weakref.finalize(self, _end, self._attribute_readers[names])
        reader, answer = self._attribute_readers[names], b""
        reader.stdin.write(os.fsencode(path) + b"\0")
        reader.stdin.flush()
        while answer.count(b"\0") < 3 * len(names):  # the path, the name and the value of each
            if not (more := reader.stdout.read1()):
                del self._attribute_readers[names]
                raise UnreadableError("has attributes that git could not read")
            answer += more
        return os.fsdecode(answer).split("\0")[2::3]

    def blob_name(self, spec: str) -> str:
        """The id of the object that `spec` names, or the empty string."""
        return self.text("rev-parse", "-q", "--verify", spec, ok=(0, 1, 128))

    def has_objects(self, names: Collection[str]) -> set[str]:
        """Return the given object ids that exist in the repository."""
        answer = self.text("cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in names).encode())
        return {
            line.split()[0] for line in answer.splitlines() if not line.endswith(("missing", "ambiguous"))
        }

    @cached_property
    def _attribute_readers(self) -> dict[tuple[str, ...], Any]:
        return {}

    @cached_property
    def _reader(self) -> Any:
        """One process for all blobs, which ends when this object does."""
        process = self._start(("cat-file", "--batch"))
        weakref.finalize(self, _end, process)
        _READERS.add(process)
        return process

    def _start(self, args: Sequence[str]) -> Any:
        _require_recent_git(os.environ.get("PATH"))
        command = ["git", *(["--git-dir=.", "-c", "core.fsync=committed"] if self.bare else []), *args]
        if self.isolated:
            return _start_process(command, self.folder, _without_git_variables() | _NO_SETTINGS)
        # With GIT_FLUSH=0, git would buffer its answers until it exits.
        variables = {"GIT_FLUSH": "1"} if args[0] == "check-attr" else {}
        variables |= {"GIT_INDEX_FILE": str(self.index)} if self.index else {}
        if _PUBLISHING.isdisjoint(args):
            return _start_process(command, self.folder, os.environ | _IN_ENGLISH | variables)
        return _start_with_gitpython(command, self.folder, variables)


def stop_readers() -> None:
    """End the processes that read blobs, since Windows deletes no pack that one has open. They restart."""
    for reader in list(_READERS):
        reader.kill()
        reader.wait()


def nul_separated(paths: Collection[str]) -> bytes:
    """Encode paths as NUL-terminated input for a command that has `-z`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


@lru_cache(maxsize=1)
def _require_recent_git(_search_path: str | None) -> None:
    """Raise if git is too old. It would otherwise fail on a missing option, with a confusing message."""
    said = _start_process(["git", "version"], Path("/"), os.environ).communicate()[0].decode(errors="replace")
    found = re.search(r"(\d+)\.(\d+)", said)
    if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
        needed = ".".join(map(str, OLDEST_GIT))
        raise GitError(f"git {found[0]} is too old: Guardian needs {needed} or newer.", "Upgrade git.")


def _without_git_variables() -> dict[str, str]:
    return {
        name: v for name, v in os.environ.items() if not name.startswith("GIT_") or name == "GIT_EXEC_PATH"
    }


def _start_process(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Any:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)
    except FileNotFoundError:
        raise GitError("git was not found.", _INSTALL) from None


def _start_with_gitpython(command: Sequence[str], folder: Path, variables: dict[str, str]) -> Any:
    import git

    runner: Any = git.Git(folder)
    handle = runner.execute(command, env=variables, istream=subprocess.PIPE, as_process=True)
    process, handle.proc = handle.proc, None  # or the handle would end the process when it is collected
    return process


def _end(process: Any) -> None:
    process.kill()
    process.communicate()


def clear_stale_locks(git_folder: Path) -> None:
    """Remove the lock files that a killed git left in a bare repository. No git may be running there."""
    for stale in (*git_folder.glob("*.lock"), *git_folder.glob("refs/**/*.lock")):
        stale.unlink(missing_ok=True)
