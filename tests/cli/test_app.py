import os

from tests.support import livepupil


def test_help_is_printed_in_a_code_page_that_lacks_some_of_its_characters():
    result = livepupil("run", "--help", env=os.environ | {"PYTHONIOENCODING": "cp1251"}, encoding="cp1251")
    assert result.returncode == 0, result.stderr
    assert "--white" in result.stdout
