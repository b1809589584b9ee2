"""Memory as values: notes, blocks, references, layouts, settings, findings and plans. No I/O."""
