"""Search memory by keyword and by meaning, and export its graph."""
