"""The add-in for Excel for Windows: VBA wrappers that call `udfs` through xlwings' COM server."""
