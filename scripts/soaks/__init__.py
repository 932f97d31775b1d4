"""The two parts of scripts/soak.py. Each `soak` yields whether a check holds, and what was found."""
