"""From a tracker's raw sizes to one clean diameter."""
