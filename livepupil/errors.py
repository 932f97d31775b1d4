"""The one exception that users are meant to see."""


class LivepupilError(Exception):
    """Bad input or a bad set-up. The message names the cause, then the remedy."""
