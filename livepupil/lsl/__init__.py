"""Lab Streaming Layer plumbing that sources, outputs and the monitor share."""
