"""What `livepupil evaluate` writes: a verdict, a page and a table."""
