"""The chart, the printable review, and the judged log that Python users get."""
