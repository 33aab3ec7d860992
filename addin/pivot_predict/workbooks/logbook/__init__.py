"""The two logbooks: `measurement_log`, and `drift_log` for a standard that ages."""
