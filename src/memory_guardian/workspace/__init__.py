"""Find memory, and read it from the disk or from git."""
