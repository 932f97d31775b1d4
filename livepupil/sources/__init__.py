"""Where eye samples and light come from: trackers, screens, streams and files."""
