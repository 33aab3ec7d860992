"""The template for pairs of results: repeats, two instruments, two labs or serial results."""
