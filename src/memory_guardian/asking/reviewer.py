"""Run the user's reviewer command, once for each brief."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, TypeVar

from memory_guardian import INSIDE_A_REVIEWER, shell
from memory_guardian.asking.brief import Answer, Brief, answer_in, why_no_answer
from memory_guardian.asking.named import Launch, launch_of
from memory_guardian.errors import GuardianError
from memory_guardian.memory.settings import MEGABYTE
from memory_guardian.text import wording
from memory_guardian.text.decoding import decode
from memory_guardian.text.secrets import mask

_MOST_ANSWER_BYTES = 2 * MEGABYTE


_Brief = TypeVar("_Brief", bound=Brief)


@dataclass(frozen=True)
class Reviewer:
    #: A command, which is run without a shell and gets the brief on stdin, or a name from `named.py`.
    command: str
    folder: Path
    seconds: float = 300
    #: Called before each brief, with its key and the progress so far, such as "2 of 5".
    on_brief: Callable[[str, str], None] = lambda _key, _progress: None
    #: False in a dry run, whose answers must not be used by a later run.
    saves_answers: bool = True
    #: Where several memories are reviewed in turn, the one that the briefs are about.
    subject: str = ""

    def ask_all(
        self, briefs: Sequence[_Brief], take: Callable[[_Brief, Answer], None]
    ) -> tuple[int, GuardianError | None]:
        """Pass each answer to `take`. Return how many were taken, and the error that stopped the rest."""
        for done, brief in enumerate(briefs):
            about = f", for {self.subject}" if self.subject else ""
            self.on_brief(brief.key, f"{done + 1} of {len(briefs)}{about}")
            try:
                take(brief, self.ask(brief))
            except GuardianError as error:
                if not (done and self.saves_answers):
                    return done, error
                kept = f"The answers to {done} of {len(briefs)} batches are saved."
                return done, GuardianError(
                    error.cause, f"{error.hint} {kept} Run this again to continue.".strip()
                )
        return len(briefs), None

    def ask(self, brief: Brief) -> Answer:
        """Return the answer to one brief. It may omit the token, but must not have a different one."""
        said = self._run(brief.text)
        answer = answer_in(said, brief.key, brief.text)
        if answer is None:
            start = wording.shorten(mask(said[:1_000]), 120) or "(nothing)"
            raise GuardianError(f"The reviewer's answer {why_no_answer(said, brief.key)}. It began: {start}")
        if answer.get("review", brief.token) != brief.token:
            raise GuardianError('The reviewer\'s answer has the "review" token of another brief.')
        return answer

    def _run(self, text: str) -> str:
        """Run the command with this text as input, and return its output."""
        try:
            with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                named = launch_of(self.command, Path(scratch))
                launch = named or _launch_of_command(self.command, self.folder)
                said = _output_of(
                    launch, text.replace("@", r"\@") if launch.escapes_at else text, self.seconds
                )
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise GuardianError(
                f"The reviewer `{self.command}` could not be started: {cause}.", "It is run without a shell."
            ) from None
        return re.sub(r"\\+@", "@", said) if launch.escapes_at else said


def _launch_of_command(command: str, folder: Path) -> Launch:
    """Return how to start a command, with the program's full path resolved.

    Windows finds a .cmd file only by its full name, and cannot start a program relative to another folder.
    """
    program, *arguments = shell.split(command) or [""]
    found = shutil.which(os.path.join(folder, program) if os.path.dirname(program) else program)
    return Launch([found or program, *arguments], folder)


def _output_of(launch: Launch, text: str, seconds: float) -> str:
    """Run the program and return its output. Kill it if it takes too long or prints too much."""
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(text.encode())
        given.seek(0)
        variables = {**os.environ, **launch.variables, INSIDE_A_REVIEWER: "1"}
        process = subprocess.Popen(
            launch.arguments, stdin=given, stdout=output, stderr=errors, cwd=launch.folder, env=variables
        )
        try:
            _wait(process, seconds, output, errors)
        finally:
            _stop(process)
        output.seek(0)
        errors.seek(0)
        said, complaint = decode(output.read())[0], decode(errors.read())[0]
    if process.returncode:
        last_words = (
            wording.shorten(mask((complaint or said)[-4_000:])[-400:], 400).rstrip(".")
            or "it printed nothing"
        )
        raise GuardianError(f"The reviewer failed with exit code {process.returncode}: {last_words}.")
    return said


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Kill the process if it is still running, and its children too, since a .cmd file is only a wrapper."""
    if process.poll() is not None:
        return
    import psutil

    children = []
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    for child in children:
        with suppress(psutil.Error):
            child.kill()


def _wait(process: subprocess.Popen[bytes], seconds: float, *streams: IO[bytes]) -> None:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
        if any(os.fstat(stream.fileno()).st_size > _MOST_ANSWER_BYTES for stream in streams):
            raise GuardianError(f"The reviewer printed more than {wording.size(_MOST_ANSWER_BYTES)}.")
        if process.returncode is not None:
            return
        if time.monotonic() > deadline:
            raise GuardianError(
                f"The reviewer timed out after {seconds:g} s.", "Give it more time with --timeout."
            )
