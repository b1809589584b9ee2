"""Text as such: bytes, Markdown, YAML, words, dates and credentials. It knows nothing of memory."""
