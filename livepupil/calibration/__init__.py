"""Show known light to a participant, and fit their model to the response."""
