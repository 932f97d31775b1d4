"""The population's constants. scripts/fit_population.py writes their file."""

import json
from pathlib import Path

POPULATION_FILE = Path(__file__).with_name("population.json")
_stored = json.loads(POPULATION_FILE.read_text())

VALUES: dict[str, float] = _stored["values"]
SPREADS: dict[str, float] = _stored["spreads"]  # between people, for the values that are learned
NOISE: dict[str, float] = _stored["noise"]  # how a pupil moves apart from light
