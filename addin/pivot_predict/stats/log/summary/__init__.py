"""The summary of a log: its counts, its next limits, and whether its model fits."""
