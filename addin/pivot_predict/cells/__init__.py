"""Cells as spreadsheets hold them, and the values that they are read as."""
