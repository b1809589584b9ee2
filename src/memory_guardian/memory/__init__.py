"""Memory as values: a tree of files, its notes, its layout, its settings and findings about it."""
