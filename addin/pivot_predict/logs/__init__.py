"""What a log is, below every interface."""
