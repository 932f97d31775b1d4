"""The one engine behind every command: timestamped chunks in, chunks out, with no I/O and no clock."""
