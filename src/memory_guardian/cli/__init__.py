"""The command line: flags and prompts, and nothing else."""
