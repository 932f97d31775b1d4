"""Stop on Ctrl-C and the like. liblsl's calls cannot be interrupted, so the loop looks at a flag between them."""

import signal


def stop_at_once_on_ctrl_c() -> None:
    """For start-up, when there is nothing to save, and compiling would put off or swallow a KeyboardInterrupt."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class StopRequest:
    """`made` turns true on Ctrl-C, SIGTERM, Ctrl-Break (Windows) or a closed terminal."""

    def __init__(self) -> None:
        self.made = False
        for name in ("SIGINT", "SIGTERM", "SIGBREAK", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._make)

    def _make(self, *_: object) -> None:
        self.made = True
