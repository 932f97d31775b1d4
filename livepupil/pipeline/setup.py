"""Fill a fresh state from the settings and the person, and read the person back out."""

import math

import numpy as np

from livepupil.arousal.baseline import prepare_baseline
from livepupil.compiled import Record
from livepupil.errors import LivepupilError
from livepupil.models.learning import SIZE, prepare_learner, unlearn
from livepupil.models.parameters import MAX_LEARNED, REFERENCE_CD_M2, Parameter
from livepupil.models.person import Person
from livepupil.models.predictor import prepare_predictor, use_values
from livepupil.pipeline.quality import KNOWN_PERSON_WARM_UP_S, LIGHT_IN_A_MINUTE_OF_PLAY, WARM_UP_S
from livepupil.pipeline.seeing import GAZE_X, GAZE_Y
from livepupil.pupil.cleaning import reset_cleaner
from livepupil.pupil.foreshortening import camera_direction
from livepupil.settings import Settings
from livepupil.signals import REGIONS, EyeFormat

SIZE_SD_BETWEEN_DAYS = 0.08
# A day's parameters differ from the last day's by this share of their variance between people.
VARIANCE_BETWEEN_DAYS = 0.05


def prepare(state: Record, settings: Settings) -> list[Parameter]:
    """Return the parameters that this state's model learns."""
    parameters, reference_mm = prepare_predictor(state["predictor"], settings)
    prepare_learner(state["learner"], parameters)
    prepare_baseline(state["baseline"], settings.baseline_s, settings.rolling_baseline)
    state["origin_s"] = state["size_prior"] = state["seeing"]["seen_row_s"] = math.nan
    state["newest_eye_s"] = state["feedback"]["good_s"] = state["seeing"]["known_until_s"] = -math.inf
    state["dilations"]["last_s"] = -math.inf
    state["step"], state["bins"]["step"] = -1, -(2**62)
    state["model"] = *state["learner"]["population"], math.nan
    state["expected_log_size"] = math.log(reference_mm)
    state["camera"] = camera_direction(settings.camera_right_deg, settings.camera_below_deg)
    state["field_of_view"] = settings.field_of_view(16 / 9)
    state["feedback"]["level"] = 0.5
    state["quality"]["warm_up_s"] = WARM_UP_S
    state["quality"]["coverage"] = state["quality"]["light"] = 1.0
    state["seeing"]["field_of_view"] = state["field_of_view"]
    state["seeing"]["ambient_cd_m2"] = settings.ambient
    left, right, bottom, top = state["field_of_view"]
    state["seeing"]["channels"][:REGIONS] = REFERENCE_CD_M2
    state["seeing"]["channels"][[GAZE_X, GAZE_Y]] = left / (left - right), top / (top - bottom)  # straight ahead
    use_values(state["predictor"], state["model"])
    return [parameter for parameter in parameters[:MAX_LEARNED] if parameter.spread]


def use_format(state: Record, settings: Settings, eye_format: EyeFormat, person: Person | None) -> None:
    reset_cleaner(state["cleaner"], eye_format.unit)
    state["foreshortened"] = eye_format.foreshortened if settings.foreshortening is None else settings.foreshortening
    state["size_prior"] = math.nan
    if person and person.reference_size and person.unit == eye_format.unit == "mm":
        state["expected_log_size"] = math.log(person.reference_size)
        if person.device == eye_format.device:  # trackers disagree even about millimetres
            state["size_prior"] = state["expected_log_size"], SIZE_SD_BETWEEN_DAYS


def use_person(state: Record, settings: Settings, parameters: list[Parameter], person: Person) -> None:
    if person.model != settings.model:
        raise LivepupilError(
            f"The person file was learned with the {person.model} model, not {settings.model}. "
            f"Use --model {person.model}, or name another file."
        )
    learner, names = state["learner"], list(person.parameters)
    places = [place for place, parameter in enumerate(parameters) if parameter.name in names]
    stored = [names.index(parameters[place].name) for place in places]
    values = np.array(list(person.parameters.values()))[stored]
    learner["first_mean"][places] = np.clip(values, *learner["bounds"][:, places])
    learner["first_covariance"][np.ix_(places, places)] = np.array(person.covariance)[np.ix_(stored, stored)]
    learner["first_covariance"][places, places] += VARIANCE_BETWEEN_DAYS * learner["spread"][places] ** 2
    unlearn(learner)
    state["model"][:MAX_LEARNED] = learner["first_mean"]
    state["learned_s"] = person.learned_s
    state["light_learned"] = LIGHT_IN_A_MINUTE_OF_PLAY * person.learned_s / 60
    if person.learned_s >= WARM_UP_S:
        state["quality"]["warm_up_s"] = KNOWN_PERSON_WARM_UP_S
    use_values(state["predictor"], state["model"])


def read_person(state: Record, settings: Settings, parameters: list[Parameter], eye_format: EyeFormat) -> Person:
    count, log_size = len(parameters), state["model"][SIZE]
    covariance = state["learner"]["covariance"][:count, :count]
    return Person(
        model=settings.model,
        unit=eye_format.unit,
        device=eye_format.device,
        learned_s=round(float(state["learned_s"]), 1),
        reference_size=None if math.isnan(log_size) else math.exp(log_size),
        parameters={parameter.name: float(state["model"][place]) for place, parameter in enumerate(parameters)},
        covariance=((covariance + covariance.T) / 2).tolist(),
    )
