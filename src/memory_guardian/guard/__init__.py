"""Guard memory against an agent's changes: at each commit, at each write, and in the background."""
