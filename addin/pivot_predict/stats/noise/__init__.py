"""What a user can say about the noise, and the text that says it."""
