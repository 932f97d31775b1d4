"""The `--person` file while the daemon holds it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from livepupil.daemon.claims import claim_person_file
from livepupil.errors import LivepupilError
from livepupil.models.person import Person, load_if_present


class PersonFile:
    """Saving happens on another thread, since it waits for the disk. `failure` tells how the last save failed."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._lock = claim_person_file(self._path)
        self._saver = ThreadPoolExecutor(1)
        self.loaded = load_if_present(self._path)
        self._learned_s = self.loaded.learned_s if self.loaded else -1.0
        self.held = True
        self.failure: str | None = None

    def save(self, person: Person) -> None:
        """The file is only ever replaced by one that has learned more."""
        if self.held and person.learned_s > self._learned_s:
            self._saver.submit(self._write, person)

    def let_go(self) -> None:
        if self.held:
            self.held = False
            self._saver.submit(self._lock.release)

    def close(self) -> None:
        self.let_go()
        self._saver.shutdown()

    def _write(self, person: Person) -> None:
        try:
            person.save(self._path)
            self._learned_s, self.failure = person.learned_s, None
        except LivepupilError as error:
            self.failure = str(error)
