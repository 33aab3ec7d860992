"""Limits for several future readings, without a noise model, and under drift."""
