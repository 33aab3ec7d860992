"""The pivot-predict command. Modules that app.py imports load nothing heavy."""
