"""Live a month of an agent's writes under a guard, and measure what that leaves behind.

    python benchmarks/month.py agent [--writes 10000]   # the snapshot store, and the hook's speed
    python benchmarks/month.py watch [--writes 5000]    # the watcher's memory, and its CPU when idle
    python benchmarks/month.py mcp                      # a warm search through the server, and as a command

Memory starts at 5,000 lines. One write in a hundred overwrites a note, and the others append to the day's
log.
"""

import argparse
import asyncio
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import mcp
import psutil
import workspaces
from speed import GUARDIAN, agent_event, timed

from memory_guardian.guard.observe import observe
from memory_guardian.workspace.discovery import Place, discover

DAYS = 30


def writes(folder, count):
    """Make each write, and yield how many bytes it overwrote."""
    writer, notes = workspaces.Writer(50_000, seed=2), sorted(folder.glob("memory/notes/*.md"))
    for number in range(count):
        if number % 100 == 99:
            note = writer.random.choice(notes)
            size = note.stat().st_size
            note.write_text("\n".join(writer.note("Rewritten", workspaces.NOTE_LINES)) + "\n")
            yield size
        else:
            with (folder / f"memory/{workspaces.LAST_DAY + timedelta(number * DAYS // count)}.md").open(
                "a"
            ) as log:
                log.write(writer.line(()) + "\n")
            yield 0


def megabytes(folder):
    """On the disk, where each file takes whole blocks."""
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*")) / 1e6


def hook_after_an_append(folder):
    with (folder / f"memory/{workspaces.LAST_DAY + timedelta(DAYS - 1)}.md").open("a") as log:
        log.write("- One more line.\n")
    return timed([GUARDIAN, "hook", "agent"], folder, agent_event(folder, "PostToolBatch"), runs=1)[0]


def agent(folder, count):
    """The writes are judged in this process, by the hook's own function, to spare 10,000 starts of Python."""
    young, overwritten = shutil.copytree(folder, folder.with_name("young")), 0
    for size in writes(folder, count):
        overwritten += size
        observe(discover(Place(folder, workspaces.LAST_DAY, folder)), "agent", "after the agent's tools")
    print(f"memory {megabytes(folder / 'memory'):.1f} MB, overwritten {overwritten / 1e6:.1f} MB")
    print(f"store {megabytes(folder / '.git/guardian'):.1f} MB")
    rounds = [(hook_after_an_append(young), hook_after_an_append(folder)) for _ in range(21)]
    first, last = map(statistics.median, zip(*rounds, strict=True))
    print(f"hook {first:.2f} s on the first day, {last:.2f} s on the last")


def watch(folder, count):
    with psutil.Popen([GUARDIAN, "watch"], cwd=folder, stdout=subprocess.DEVNULL) as watcher:
        for number, _ in enumerate(writes(folder, count), 1):
            time.sleep(3 if number % 100 == 0 else 0)
            if number % (count // 5) == 0:
                print(f"{number:,} writes: {watcher.memory_info().rss / 1e6:.0f} MB")
        time.sleep(5)
        print(f"idle: {watcher.cpu_percent(20):.1f}% of a core")
        watcher.terminate()


def mcp_search(folder, _):
    query, seconds = "when was the backup changed", []

    async def use():
        server = mcp.StdioServerParameters(command=GUARDIAN, args=["mcp", str(folder)], env=dict(os.environ))
        async with mcp.Client(server) as client:
            for _ in range(21):
                start = time.perf_counter()
                await client.call_tool("search", {"query": query})
                seconds.append(time.perf_counter() - start)

    asyncio.run(use())
    print(
        f"server {statistics.median(seconds):.3f} s, "
        f"command {timed([GUARDIAN, 'search', query], folder)[0]:.3f} s"
    )


def main():
    trials = {"agent": (agent, 10_000), "watch": (watch, 5_000), "mcp": (mcp_search, 0)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--writes", type=int)
    options = parser.parse_args()
    trial, count = trials[options.trial]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": f"{scratch}/cache", "XDG_STATE_HOME": f"{scratch}/state"}
        workspaces.commit_all(folder := Path(scratch, "work"), workspaces.realistic(5_000))
        trial(folder, options.writes or count)


if __name__ == "__main__":
    main()
