"""From the corrected pupil to arousal."""
