"""The pupil's response to light."""
