"""Find statements in memory that are no longer true. A model names them, and Guardian checks its quotes."""
