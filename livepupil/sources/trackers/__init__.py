"""Eye trackers: what their channels mean, and reading them live."""
