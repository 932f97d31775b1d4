"""The `livepupil` command: one module for each subcommand."""
