"""The pipeline shared by all guards and commands: find a change, judge it, and finish a plan for it."""
