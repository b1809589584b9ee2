"""The three-way merge of notes, statement by statement. It does no I/O."""
