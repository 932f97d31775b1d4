"""Say how good a calibration is, and keep it only if it is good enough."""

from pathlib import Path

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.models.person import Person, load_if_present
from livepupil.signals import PUPIL_LEFT, PUPIL_RIGHT, TIME, Floats

GOOD, FAIR = 0.8, 0.6  # shares of the pupil's variance that the light explains
LEAST_SEEN_SHARE = 0.6
LONGEST_UNNOTICED_GAP_S = 0.1
ADVICE = "Dim the room, check that the participant watches this screen and is tracked, and try again."


def check_coverage(eye_rows: Floats, seconds: float) -> None:
    """Counted in time, since a tracker that has lost the eyes may send nothing."""
    seen_s = eye_rows[np.isfinite(eye_rows[:, [PUPIL_LEFT, PUPIL_RIGHT]]).any(axis=1), TIME]
    share = np.minimum(np.diff(seen_s), LONGEST_UNNOTICED_GAP_S).sum() / seconds
    if share < LEAST_SEEN_SHARE:
        raise LivepupilError(f"The pupil was seen only {share:.0%} of the time, so nothing was saved. {ADVICE}")


def keep_if_good(person: Person, path: Path) -> str:
    """A good fit is always saved, and a poor one never. A fair one replaces only a file known to be worse."""
    explained = person.variance_explained or 0.0
    finding = f"the light explains {max(explained, 0):.0%} of the pupil's changes"
    if not explained >= FAIR:
        raise LivepupilError(f"Poor calibration: {finding}, so nothing was saved. {ADVICE}")
    if explained < GOOD and (old := load_if_present(path)) and (old.variance_explained or 1.0) > explained:
        raise LivepupilError(f"Fair calibration: {finding}. {path} may be better, and was kept. {ADVICE}")
    person.save(path)
    return f"{'Good' if explained >= GOOD else 'Fair'} calibration: {finding}. Saved to {path}."
