"""The true value behind a baseline under known noise of any shape, updated row by row."""
