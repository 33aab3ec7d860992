"""Where each model expects the next reading, given the baseline."""
