"""Every use case. Each takes values and returns values, and none prints or prompts."""
