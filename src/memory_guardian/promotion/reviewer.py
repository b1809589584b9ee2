"""Run the command that the user named as the reviewer, on one batch."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from memory_guardian.errors import GuardianError
from memory_guardian.promotion.brief import Batch, answer_in
from memory_guardian.text import wording
from memory_guardian.text.decoding import decode
from memory_guardian.text.secrets import mask


def ask(command: str, batch: Batch, folder: Path, seconds: float) -> dict[str, Any]:
    """The reviewer's answer. The command runs without a shell, with the batch on its stdin."""
    try:
        arguments = shlex.split(command, posix=os.name != "nt")
        if not arguments:
            raise ValueError("it is empty")
        done = subprocess.run(
            arguments,
            input=batch.text.encode(),
            cwd=folder,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GuardianError(
            f"The reviewer timed out after {seconds:g} s.", "Allow it more with --timeout."
        ) from None
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise GuardianError(
            f"The reviewer `{command}` could not be started: {cause}.", "It is run without a shell."
        ) from None
    said = decode(done.stdout)[0]
    if done.returncode:
        last_words = wording.shorten(mask(decode(done.stderr)[0] or said)[-400:], 400)
        raise GuardianError(
            f"The reviewer failed with exit code {done.returncode}: {last_words or 'it said nothing'}"
        )
    answer = answer_in(said)
    if answer is None:
        start = wording.shorten(mask(said), 120) or "(nothing)"
        raise GuardianError(f'The reviewer\'s answer holds no JSON with a "keep" list. It began: {start}')
    return answer
