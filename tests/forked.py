"""Run the command line in a fork of a server that has done its imports. They are most of a short run."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from memory_guardian.__main__ import main
from memory_guardian.cli.app import COMMANDS
from memory_guardian.rules import RULES
from memory_guardian.workspace.disk import BINARY

_SERVER = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
_SERVER.set_forkserver_preload(
    [
        *("git", "filelock", "pytest", "rapidfuzz.fuzz", "rich.console", "yaml"),
        *(f"memory_guardian.cli.{module}" for module in ("app", *COMMANDS)),
        *(rule.module.__name__ for rule in RULES.values()),
    ]
)


def home_variables(home):
    """The variables that make this folder the user's home. Windows ignores HOME."""
    local = str(home / "AppData/Local")
    on_windows = {"USERPROFILE": str(home), "LOCALAPPDATA": local, "WIN_PD_OVERRIDE_LOCAL_APPDATA": local}
    return {"HOME": str(home)} | (on_windows if sys.platform == "win32" else {})


def run_forked(arguments, folder, stdin, prepare=None, home=None):
    """Like `subprocess.run`. The child calls `prepare` before it starts."""
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin, "utf-8", errors="replace")
        environment = os.environ | (home_variables(home) if home else {})
        child = _SERVER.Process(target=_run, args=(arguments, folder, environment, streams, prepare))
        child.start()
        child.join()
        output, errors = (stream.read_text("utf-8", errors="replace") for stream in streams[1:])
        return subprocess.CompletedProcess(arguments, child.exitcode, output, errors)


def _run(arguments, folder, environment, streams, prepare):
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT | BINARY), number)
    sys.stdin, sys.argv = open(0, closefd=False), ["guardian", *map(str, arguments)]  # noqa: SIM115
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    if prepare:
        prepare()
    main()
