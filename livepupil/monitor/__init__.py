"""The live window and the review window. They only read, so they cannot harm a recording."""
