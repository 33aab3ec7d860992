"""The version, for the package, the add-ins and a lab's validation record."""

__version__ = "0.2.0"
