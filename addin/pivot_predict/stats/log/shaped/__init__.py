"""The baseline for known noise of any shape, whose next reading is found by integration."""
