"""Run Guardian, and make something happen just before its Nth step that changes a file.

    python interrupt.py N ACTION ARGUMENTS...

ACTION is `kill`, `fail` (the disk is full), or `append:PATH` (an agent adds a line).
"""

import errno
import os
import sys

from memory_guardian.__main__ import main

left, action = int(sys.argv.pop(1)), sys.argv.pop(1)


def before(step):
    def interrupted(*args, **options):
        global left
        left -= 1
        if left == 0:
            print("INTERRUPTED", file=sys.stderr, flush=True)
            if action == "kill":
                os._exit(137)
            if action == "fail":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            with open(action.removeprefix("append:"), "a") as note:
                note.write("- A line from the agent.\n")
        return step(*args, **options)

    return interrupted


for name in ("replace", "rename", "link", "write"):
    setattr(os, name, before(getattr(os, name)))
main()
