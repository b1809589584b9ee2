"""Plans that change memory, and the edits that they are built from. No I/O."""
