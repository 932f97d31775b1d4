"""The process that fills the kernel cache. It ends with the daemon that started it, however that ends."""

import os
import sys
import threading
import time
from contextlib import suppress


def _exit_when_unheard() -> None:
    # It writes, because on Windows a thread that waits to read a pipe can block the loading of DLLs.
    with suppress(OSError):
        while os.write(sys.stdout.fileno(), b"."):
            time.sleep(0.1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_when_unheard, daemon=True).start()
    from livepupil.daemon.compiling import load_kernels

    load_kernels()
