"""The spreadsheet programs that the add-in is installed into."""
