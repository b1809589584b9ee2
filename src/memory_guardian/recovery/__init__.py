"""Find what was lost, and plan how to bring it back."""
