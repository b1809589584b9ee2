"""Gather what a report needs from storage, and hand it to the rules and measures."""
