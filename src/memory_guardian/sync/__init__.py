"""Keep the memories that live outside any repository the same on several machines, through git."""
