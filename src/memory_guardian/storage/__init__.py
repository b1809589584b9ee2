"""All input and output: git, the disk, the snapshot store and the one write path."""
