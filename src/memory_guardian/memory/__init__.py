"""The data model: a tree of files, its notes, its layout, its settings and findings about it."""
