"""Measures of memory: its size, its sessions, its budget, its decay and when to migrate. No I/O."""
