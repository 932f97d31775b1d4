import numpy as np
import pytest

from livepupil.monitor.health import Grade, examine, verdict

WELL = {
    "tracker": "receiving",
    "light": "receiving",
    "eye_rate_hz": 120.0,
    "light_rate_hz": 30.0,
    "dropped": 0,
    "learning_progress": 0.5,
    "recording": "on",
}


def judged(lost_share=0.05, quality=0.9, age_s=0.01, warnings=(), **health):
    rows = np.column_stack([np.linspace(6, 10, 100), np.full((100, 5), quality)])
    rows[: round(100 * lost_share), 1:] = np.nan, 4, np.nan, 0, np.nan
    return verdict(examine(WELL | health, rows, 10.0, age_s), list(warnings))


@pytest.mark.parametrize(
    ("trouble", "grade", "words"),
    [
        ({}, Grade.GOOD, "All is well"),
        ({"tracker": "lost", "age_s": 5}, Grade.BAD, "tracker is lost"),
        ({"light": "stale", "quality": 0}, Grade.BAD, "light source"),
        ({"light": "none"}, Grade.CAUTION, "nothing is corrected"),
        ({"age_s": 0.5}, Grade.CAUTION, "late"),
        ({"lost_share": 1}, Grade.BAD, "cannot see"),
        ({"quality": 0.2}, Grade.CAUTION, "low"),
        ({"quality": 0, "warnings": ["Wrong monitor?"]}, Grade.BAD, "Wrong monitor?"),
        ({"warnings": ["All black."]}, Grade.CAUTION, "All black."),
        ({"recording": "failed"}, Grade.BAD, "recording"),
    ],
)
def test_the_banner_names_the_first_cause(trouble, grade, words):
    finding = judged(**trouble)
    assert finding.grade == grade
    assert words in finding.value + finding.advice
