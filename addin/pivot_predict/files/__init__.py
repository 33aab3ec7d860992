"""Reading the files that labs save, and writing results without losing anything."""
