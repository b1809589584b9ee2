"""What can be worked out from memory: references, repeats, losses, caps and health. No I/O."""
