"""From pixels to the luminance around the gaze."""
