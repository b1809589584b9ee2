"""Render results as text, Markdown, HTML, JSON and SARIF."""
