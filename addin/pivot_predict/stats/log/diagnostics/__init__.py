"""Findings about one series, with hindsight: whether its limits fit, and what has moved."""
