"""Choose liblsl's configuration, before any other use of LSL: it is read once. Child processes inherit the choice."""

import os
from pathlib import Path

LOCAL_CONFIG = Path(__file__).with_name("local.cfg")
QUIET_CONFIG = Path(__file__).with_name("quiet.cfg")


def confine_to_this_computer() -> None:
    os.environ["LSLAPICFG"] = str(LOCAL_CONFIG)


def follow_users_configuration() -> None:
    """Where there is none in any of the places that liblsl looks in, its defaults hold, without its log."""
    homes = filter(None, map(os.environ.get, ("HOME", "USERPROFILE")))
    folders = [".", "/etc/lsl_api", *(f"{home}/lsl_api" for home in homes)]
    if not any(Path(folder, "lsl_api.cfg").exists() for folder in folders):
        os.environ.setdefault("LSLAPICFG", str(QUIET_CONFIG))


def configure_lsl(local: bool) -> bool:
    """The callback of `--local`, so it returns the flag."""
    (confine_to_this_computer if local else follow_users_configuration)()
    return local
