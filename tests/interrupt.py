"""Make something happen at one of the steps with which Guardian changes a file."""

import errno
import itertools
import os
import sys


def interrupt(at_step, action):
    """`action` is `kill`, `fail` (the disk is full), `ctrl-c` (just after the step), or `append:PATH`."""
    steps = itertools.count(1)

    def before(step):
        def interrupted(*args, **options):
            if next(steps) == at_step:
                print("INTERRUPTED", file=sys.stderr, flush=True)
                if action == "kill":
                    os._exit(137)
                if action == "fail":
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                if action == "ctrl-c":
                    step(*args, **options)
                    raise KeyboardInterrupt
                with open(action.removeprefix("append:"), "a") as note:
                    note.write("- A line from the agent.\n")
            return step(*args, **options)

        return interrupted

    for name in ("replace", "rename", "link", "write"):
        setattr(os, name, before(getattr(os, name)))
