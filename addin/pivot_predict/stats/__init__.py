"""The statistics: numpy and scipy only, with no knowledge of cells, hosts or files."""
