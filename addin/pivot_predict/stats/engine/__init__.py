"""The numerical engine: sums, pairs and several readings, for noise of any shape."""
