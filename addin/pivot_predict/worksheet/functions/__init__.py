"""The declarations, one file to a family of functions."""
