"""The snapshot store, its journal, and the only code that writes to memory."""
