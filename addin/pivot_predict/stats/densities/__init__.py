"""Noise shapes: the families, measured tables and scipy distributions."""
