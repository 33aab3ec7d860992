"""The validation template: a lab's acceptance test of its own installation."""
