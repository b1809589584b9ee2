"""Access to a git repository's commits, index and history, by running git."""
