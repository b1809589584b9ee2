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


def time_guardian(folder, notes):
    yield "import floor", timed([sys.executable, "-c", "import typer, git, yaml, rapidfuzz"], folder, runs=11)
    yield "`check`", timed([GUARDIAN, "check"], folder)
    yield "`status`", timed([GUARDIAN, "status"], folder)
    yield "`promote`, first screen", timed([GUARDIAN, "promote"], folder, b"q\n")
    yield "`recover` scan", timed([GUARDIAN, "recover"], folder)
    output([GUARDIAN, "search", "first"], folder)
    yield "`search`, warm", timed([GUARDIAN, "search", "when was the backup changed"], folder)
    output([GUARDIAN, "hook", "install"], folder)
    for name, path in (("hook, outside memory", "program.txt"), ("hook, one note", max(notes.glob("*.md")))):
        with (folder / path).open("a") as file:
            file.write("\n- One more line.\n")
        output(["git", "add", "--sparse", path], folder)
        yield name, timed([".git/hooks/pre-commit"], folder, runs=11)
    payload = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": str(folder / "a.py")},
    }
    yield "bare Python", timed([sys.executable, "-c", ""], folder, runs=21)
    yield (
        "agent hook, outside memory",
        timed([GUARDIAN, "hook", "agent"], folder, json.dumps(payload).encode(), 21),
    )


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
    for name, arguments in (("skillsaw", ["lint"]), ("memory-lint", ["--config", "lint.yaml"])):
        command = [peers / name, *arguments]
        assert "zz-missing" in output(command, folder), f"{name} did not read the notes"
        yield name, timed(command, folder)


def measure(folder, peers):
    report = json.loads(output([GUARDIAN, "check", "--format", "json"], folder))
    notes = folder / report["folder"]
    rows = dict(time_guardian(folder, notes)) | (dict(time_peers(folder, notes, peers)) if peers else {})
    return f"{report['totals']['lines']:,} lines", rows


def print_table(columns):
    print("| | " + " | ".join(name for name, _ in columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for row in columns[0][1]:
        cells = (
            f"{rows[row][0]:.2f} s"
            + f", {rows[row][1]:.0f} MB" * ("check" in row or row in workspaces.SHAPES)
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
            workspaces.commit_all(
                folder := Path(scratch, str(lines)), workspaces.realistic(lines), lines // 24
            )
            columns.append(measure(folder, options.peers))
        for number, source in enumerate(options.real):
            columns.append(
                measure(shutil.copytree(source, Path(scratch, f"real{number}"), symlinks=True), options.peers)
            )
    print_table(columns)


if __name__ == "__main__":
    main()
