"""The real nanobot. It has no hook, so the watcher and the commit hook guard it."""

import subprocess
from pathlib import Path
from shutil import which

from support import GUARDIAN, LESSON, sentence

HOST = "nanobot"
FACTS = [sentence(number) for number in range(8)]
DREAMS_COMMIT = """
import pathlib
from nanobot.utils.gitstore import GitStore
GitStore(pathlib.Path.cwd(), ["memory/MEMORY.md"]).auto_commit("dream")
"""


def test_the_watcher_tells_of_an_overwrite(host):
    host.know(FACTS)
    command = ["timeout", "300", *GUARDIAN, "watch"]
    with subprocess.Popen(command, cwd=host.memory.root, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert any("Watching" in line for line in watcher.stdout)
            host.session(*host.overwrite(LESSON))
            assert any("lost-content" in line for line in watcher.stdout)
        finally:
            watcher.terminate()


def test_the_commit_hook_stops_the_hosts_own_commit_of_an_overwrite(host):
    def commit():
        python = Path(which("nanobot")).with_name("python")
        subprocess.run([python, "-c", DREAMS_COMMIT], cwd=host.memory.root, check=False)
        return host.memory.git("show", f"HEAD:{host.loaded}")

    host.owner.guardian("hook", "install")
    host.know(FACTS)
    assert FACTS[0] in commit()
    host.session(*host.overwrite(LESSON))
    assert FACTS[0] in commit()
