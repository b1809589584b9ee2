"""Find what the agent believes that is no longer true. A model points, and Guardian checks its quotes."""
