"""The snapshot store, its journal, and the one path by which memory is written."""
