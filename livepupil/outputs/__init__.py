"""Where results go: LSL outlets, files and OSC."""
