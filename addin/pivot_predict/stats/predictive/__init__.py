"""From readings and their noise to a distribution: closed forms first, else the engine."""
