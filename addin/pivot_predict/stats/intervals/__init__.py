"""Limits for several future readings, without a noise model, under drift, and for counts."""
