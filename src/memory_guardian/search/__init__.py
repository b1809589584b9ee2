"""Search memory by keyword and by meaning."""
