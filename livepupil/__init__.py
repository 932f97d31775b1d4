"""Live arousal from the pupil, with the response to light removed."""

__version__ = "0.1.0"
