"""Workbooks that people type in: the templates, and the code that they share."""
