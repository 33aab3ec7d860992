"""The parts of installing and checking that can only be imported on Windows."""
