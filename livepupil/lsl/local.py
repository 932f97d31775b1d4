"""Keep LSL discovery on this computer."""

import os
from pathlib import Path

LOCAL_CONFIG = Path(__file__).with_name("local.cfg")


def confine_to_this_computer() -> None:
    """Call before any other use of LSL: liblsl reads its configuration once. Child processes inherit it."""
    os.environ["LSLAPICFG"] = str(LOCAL_CONFIG)
