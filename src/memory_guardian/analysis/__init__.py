"""Facts computed from memory: references, duplicates, losses, caps and health. No I/O."""
