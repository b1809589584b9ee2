"""Make the process that is about to run Guardian behave as it would on another system."""

import errno
import itertools
import os
import sys
from pathlib import Path

from memory_guardian.workspace import atomic


def swap_in_two_steps():
    atomic._swap_in_one_step = lambda *_: False


def refuse_links():
    def link(*_, **__):
        raise NotImplementedError("link: follow_symlinks unavailable on this platform")

    swap_in_two_steps()
    os.link = link


def break_step(at_step, error):
    """Raise `error` at one of the steps that move a note. Ctrl-C comes just after the step."""
    steps = itertools.count(1)

    def breaking(step):
        def broken(source, target, **options):
            if ".md" in (Path(source).suffix, Path(target).suffix) and next(steps) == at_step:
                print("BROKEN", file=sys.stderr, flush=True)
                if isinstance(error, KeyboardInterrupt):
                    step(source, target, **options)
                raise error
            return step(source, target, **options)

        return broken

    swap_in_two_steps()
    del os.environ["GUARDIAN_DEBUG"]
    os.rename, os.link = breaking(os.rename), breaking(os.link)
    os.replace = breaking(os.replace)


def hold_open(note):
    """Windows renames no file that is open. Elsewhere, that refusal is imitated."""
    if sys.platform == "win32":
        os.open(note, os.O_RDONLY)
        return
    real_rename = os.rename

    def rename(source, target):
        if Path(source) == note:
            raise PermissionError(errno.EACCES, "The file is in use", str(source), None, str(target))
        real_rename(source, target)

    swap_in_two_steps()
    os.rename = rename
