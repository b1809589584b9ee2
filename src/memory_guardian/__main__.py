"""The `guardian` command. Hooks run on every commit and every tool call, so they go round Typer."""

import sys


def main() -> None:
    """Run the command that the arguments name, and exit with its code."""
    arguments = sys.argv[1:]
    if arguments[:2] == ["hook", "agent"] and len(arguments) < 4 and arguments[-1].isalpha():
        from memory_guardian.cli.agent_gate import run_agent_hook

        return run_agent_hook(*arguments[2:])
    from memory_guardian.cli.exits import run

    if arguments[:2] == ["hook", "run"] and len(arguments) > 3:
        from memory_guardian.cli.commit import run_git_hook

        sys.exit(run(lambda: run_git_hook(*arguments[2:5])))
    if arguments[:2] == ["hook", "merge"] and len(arguments) == 7:
        from memory_guardian.cli.merge import run_merge_driver

        sys.exit(run(lambda: run_merge_driver(*arguments[2:])))
    sys.exit(run(_run_app))


def _run_app() -> int:
    from memory_guardian.cli.app import app

    app()
    return 0


if __name__ == "__main__":
    main()
