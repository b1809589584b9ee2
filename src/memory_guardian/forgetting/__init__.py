"""Find the statements that hold some words, and take them out of memory and of Guardian's stores."""
