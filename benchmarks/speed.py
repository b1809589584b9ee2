"""Time whole processes side by side: Guardian's commands, two peers, and the import floor.

    python benchmarks/speed.py [--peers BIN] [--lines 5000 50000 500000] [--hostile] [WORKSPACE...]

BIN is a folder that holds `skillsaw` and `memory-lint` (both on PyPI). Each WORKSPACE, a git repository, is
timed in a copy. A figure is the median of five runs, or one run where that takes over five seconds.
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import workspaces

import memory_guardian

GUARDIAN = str(Path(sys.executable).with_name("guardian"))


def timed(command, folder, stdin=b"", runs=5):
    """Seconds and peak megabytes."""
    seconds = []
    while len(seconds) < runs and sum(seconds[:1]) < 5:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        process.stdin.write(stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - start)
        assert os.waitstatus_to_exitcode(status) in (0, 1), f"{command} failed in {folder}"
    return statistics.median(seconds), usage.ru_maxrss / 1024


def output(command, folder):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def time_reports(folder):
    yield "import floor", timed([sys.executable, "-c", "import typer, git, yaml, rapidfuzz"], folder, runs=11)
    for command in ("check", "status", "log", "recover"):
        yield f"`{command}`", timed([GUARDIAN, command], folder)
    yield "`promote`, first screen", timed([GUARDIAN, "promote"], folder, b"q\n")
    output([GUARDIAN, "search", "first"], folder)
    yield "`search`, warm", timed([GUARDIAN, "search", "when was the backup changed"], folder)


def time_changes(folder):
    """Each is run once, and undone."""
    yield "`fix --yes`", timed([GUARDIAN, "fix", "--yes"], folder, runs=1)
    yield "its `undo`", timed([GUARDIAN, "undo", "--yes"], folder, runs=1)
    yield "`promote --yes --archive`", timed([GUARDIAN, "promote", "--yes", "--archive"], folder, runs=1)
    output([GUARDIAN, "undo", "--yes"], folder)


def agent_event(folder, event, **call):
    return json.dumps({"hook_event_name": event, "cwd": str(folder), **call}).encode()


def time_hooks(folder, note):
    hook, batch = [GUARDIAN, "hook", "agent"], agent_event(folder, "PostToolBatch")
    subprocess.run(hook, input=batch, capture_output=True)
    yield "bare Python", timed([sys.executable, "-c", ""], folder, runs=21)
    yield "agent hook, nothing changed", timed(hook, folder, batch, runs=21)
    write = {"file_path": str(note), "content": note.read_text() + "\n- One more line.\n"}
    yield (
        "agent hook, a write",
        timed(hook, folder, agent_event(folder, "PreToolUse", tool_name="Write", tool_input=write), runs=11),
    )
    for settings in folder.glob("lefthook.y*ml"):  # with a hook manager, Guardian installs no script
        settings.unlink()
    output([GUARDIAN, "hook", "install"], folder)
    for name, path in (
        ("commit hook, outside memory", folder / "program.txt"),
        ("commit hook, one note", note),
    ):
        with path.open("a") as file:
            file.write("\n- One more line.\n")
        output(["git", "add", "--sparse", path], folder)
        yield name, timed([".git/hooks/pre-commit"], folder, runs=11)


def time_peers(folder, notes, peers):
    """Each must report a dead link planted among the notes, which shows that it reads them."""
    (notes / "zz-planted.md").write_text("# Planted\n\nSee [this](zz-missing.md).\n")
    pattern = f"{notes.relative_to(folder).as_posix()}/**/*.md"
    (folder / ".skillsaw.yaml").write_text(f'version: "0.22.0"\ncontent-paths: ["{pattern}"]\n')
    checks = "{links: true, staleness: {max_age_days: 7}}"
    (folder / "LINT-INDEX.md").write_text("# Index\n")
    (folder / "lint.yaml").write_text(
        f'version: 1\ncorpus_root: .\nprofiles:\n  notes: {{include: ["{pattern}"], checks: {checks}}}\n'
        f'indexes: [{{path: LINT-INDEX.md, include: ["{pattern}"]}}]\n'
    )
    commands = {
        "`check`": [GUARDIAN, "check", "--verbose"],
        "skillsaw": [peers / "skillsaw", "lint"],
        "memory-lint": [peers / "memory-lint", "--config", "lint.yaml"],
    }
    for name, command in commands.items():
        assert "zz-missing" in output(command, folder), f"{name} did not read the notes"
    commands["`check`"].remove("--verbose")
    # In turns, so that a drift in the machine's speed touches all alike.
    rounds = [[timed(command, folder, runs=1) for command in commands.values()] for _ in range(3)]
    return {name: sorted(own)[1] for name, own in zip(commands, zip(*rounds, strict=True), strict=True)}


def generate(folder, lines):
    workspaces.commit_all(folder, workspaces.realistic(lines), lines // 24)


def measure(folder, peers):
    report = json.loads(output([GUARDIAN, "check", "--format", "json"], folder))
    notes = folder / report["folder"]
    rows = (
        dict(time_reports(folder))
        | dict(time_changes(folder))
        | dict(time_hooks(folder, max(notes.rglob("*.md"))))
    )
    rows |= time_peers(folder, notes, peers) if peers else {}
    return f"{report['totals']['lines']:,} lines", rows


def print_table(columns):
    print("| | " + " | ".join(name for name, _ in columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for row in columns[0][1]:
        cells = (
            f"{rows[row][0]:.{2 if rows[row][0] > 0.1 else 3}f} s"
            + f", {rows[row][1]:.0f} MB" * (row.endswith("`") or row in workspaces.SHAPES)
            for _, rows in columns
        )
        print(f"| {row} | " + " | ".join(cells) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", nargs="*", type=Path, metavar="WORKSPACE")
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--lines", nargs="*", type=int, default=[5_000, 50_000, 500_000])
    parser.add_argument("--hostile", action="store_true", help="time `check` on the extreme shapes instead")
    options = parser.parse_args()
    compileall.compile_dir(Path(memory_guardian.__file__).parent, quiet=1)  # as an installer does
    columns = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": f"{scratch}/cache", "XDG_STATE_HOME": f"{scratch}/state"}
        for scale in (1, 10) if options.hostile else ():
            folders = {shape: Path(tempfile.mkdtemp(dir=scratch)) for shape in workspaces.SHAPES}
            for shape, folder in folders.items():
                workspaces.commit_all(folder, workspaces.hostile(shape, scale))
            columns.append(
                (
                    f"{scale}/10",
                    {shape: timed([GUARDIAN, "check"], f, runs=3) for shape, f in folders.items()},
                )
            )
        for lines in () if options.hostile else options.lines:
            # In another process, since each command's peak memory is at least that of this one.
            with ProcessPoolExecutor(1) as elsewhere:
                elsewhere.submit(generate, folder := Path(scratch, str(lines)), lines).result()
            os.environ["GUARDIAN_TODAY"] = str(workspaces.LAST_DAY)
            columns.append(measure(folder, options.peers))
        for number, source in enumerate(options.real):
            os.environ["GUARDIAN_TODAY"] = output(["git", "log", "-1", "--format=%as"], source).strip()
            columns.append(
                measure(shutil.copytree(source, Path(scratch, f"real{number}"), symlinks=True), options.peers)
            )
    print_table(columns)


if __name__ == "__main__":
    main()
