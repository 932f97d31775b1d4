import os

import pytest

from livepupil.lsl.local import LOCAL_CONFIG, QUIET_CONFIG, configure_lsl


@pytest.mark.parametrize(
    ("local", "variable", "file", "chosen"),
    [
        (False, None, None, str(QUIET_CONFIG)),
        (False, "mine.cfg", None, "mine.cfg"),
        (False, None, "lsl_api.cfg", None),
        (False, None, "home/lsl_api/lsl_api.cfg", None),
        (True, "mine.cfg", "lsl_api.cfg", str(LOCAL_CONFIG)),
    ],
)
def test_only_local_overrides_the_users_configuration(tmp_path, monkeypatch, local, variable, file, chosen):
    # A copy, so that liblsl in this process never sees the choice.
    environment = {"USERPROFILE": str(tmp_path / "home")} | ({"LSLAPICFG": variable} if variable else {})
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home/lsl_api").mkdir(parents=True)
    if file:
        (tmp_path / file).touch()
    configure_lsl(local)
    assert environment.get("LSLAPICFG") == chosen
