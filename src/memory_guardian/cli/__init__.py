"""The command line: one file for each command, holding its arguments and its prompts."""
