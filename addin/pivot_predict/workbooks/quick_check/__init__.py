"""The template for a few readings, and whether the next is all right."""
