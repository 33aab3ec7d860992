"""The worksheet functions, each declared once: cells in, cells out."""
