"""Text handling that is independent of memory: bytes, Markdown, YAML, words, dates and credentials."""
