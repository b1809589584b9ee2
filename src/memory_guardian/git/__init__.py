"""Git as a program: a repository's commits, its index and its history."""
