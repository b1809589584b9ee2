"""The pipeline under every guard and command: find a change, judge it, and finish a plan that answers it."""
