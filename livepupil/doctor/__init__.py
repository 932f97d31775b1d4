"""Look at a set-up, and say what is wrong with it and how to mend it."""
