"""Set things up: a new memory, the demo, git hooks and an agent's own loop."""
