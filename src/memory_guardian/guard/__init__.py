"""Stand between an agent and its memory: at the commit, at the write, and in the background."""
