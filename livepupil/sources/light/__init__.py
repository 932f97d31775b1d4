"""Light from screens, windows, cameras, videos and LSL streams."""
