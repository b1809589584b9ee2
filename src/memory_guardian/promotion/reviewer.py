"""Run the command that the user named as the reviewer, on one batch."""

import os
import shlex
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from memory_guardian import INSIDE_A_REVIEWER
from memory_guardian.errors import GuardianError
from memory_guardian.memory.settings import MEGABYTE
from memory_guardian.promotion.brief import Batch, answer_in
from memory_guardian.text import wording
from memory_guardian.text.decoding import decode
from memory_guardian.text.secrets import mask

_MOST_ANSWER_BYTES = 2 * MEGABYTE


def ask(command: str, batch: Batch, folder: Path, seconds: float) -> dict[str, Any]:
    """The reviewer's answer. The command runs without a shell, with the batch on its stdin."""
    said = _run(command, batch.text, folder, seconds)
    answer = answer_in(said, batch.text)
    if answer is None:
        start = wording.shorten(mask(said[:1_000]), 120) or "(nothing)"
        raise GuardianError(f'The reviewer\'s answer holds no JSON with a "keep" list. It began: {start}')
    if answer.get("review", batch.token) != batch.token:
        raise GuardianError('The reviewer\'s answer has the "review" token of another brief.')
    return answer


def _run(command: str, brief: str, folder: Path, seconds: float) -> str:
    """What the command prints. It is stopped once it has taken too long, or printed too much."""
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(brief.encode())
        given.seek(0)
        try:
            arguments = shlex.split(command, posix=os.name != "nt") or [""]
            variables = os.environ | {INSIDE_A_REVIEWER: "1"}
            process = subprocess.Popen(
                arguments, stdin=given, stdout=output, stderr=errors, cwd=folder, env=variables
            )
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise GuardianError(
                f"The reviewer `{command}` could not be started: {cause}.", "It is run without a shell."
            ) from None
        try:
            _wait(process, seconds, output, errors)
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        errors.seek(0)
        said, complaint = decode(output.read())[0], decode(errors.read())[0]
    if process.returncode:
        last_words = wording.shorten(mask((complaint or said)[-4_000:])[-400:], 400) or "it said nothing"
        raise GuardianError(f"The reviewer failed with exit code {process.returncode}: {last_words}")
    return said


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
                f"The reviewer timed out after {seconds:g} s.", "Allow it more with --timeout."
            )
