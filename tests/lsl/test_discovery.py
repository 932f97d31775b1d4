import threading

import pylsl

from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import _SharedSearch, listing
from tests.support import wait_until


def test_a_search_begun_ahead_serves_each_thread_once(monkeypatch):
    searches = []
    monkeypatch.setattr(pylsl, "resolve_streams", lambda seconds: searches.append(seconds) or [])
    monkeypatch.setattr(pylsl, "local_clock", lambda: 10.0)
    search = _SharedSearch()
    search.start_ahead()
    wait_until(lambda: searches and all(thread.name != "search" for thread in threading.enumerate()))
    search()
    assert len(searches) == 1
    search()
    assert len(searches) == 2


def test_a_crowd_of_streams_is_listed_briefly():
    streams = [StreamDescription("Tobii", 6, host=f"desk{number}") for number in range(200)]
    assert listing(streams).endswith("Tobii@desk11 and 188 more")
