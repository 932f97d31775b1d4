"""The schema of a tracker profile: which channels of a stream, or columns of a file, hold what."""

from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, model_validator

from livepupil.lsl.description import StreamDescription
from livepupil.settings.tracker import PupilUnit

GazeOn = Literal["screen", "headset", "scene", "none"]
Item = TypeVar("Item")
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else (v,))]


def matches(patterns: tuple[str, ...], text: str) -> bool:
    """Case is ignored, and `*` and `?` are wildcards. No patterns match anything."""
    return not patterns or any(fnmatchcase(text.lower(), each.lower().replace("[", "[[]")) for each in patterns)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Selector(Table):
    """One channel, by its index or its metadata. A bare string is a label, and a bare number an index."""

    index: StrictInt | None = Field(None, ge=0)
    label: OneOrMore[str] = ()
    type: OneOrMore[str] = ()
    eye: OneOrMore[str] = ()
    unit: OneOrMore[str] = ()
    coordinate_system: OneOrMore[str] = ()
    nth: StrictInt | None = Field(None, ge=1)  # among channels that are described alike

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        if isinstance(value, str | int):
            return {"label" if isinstance(value, str) else "index": value}
        return value

    @model_validator(mode="after")
    def _names_a_channel(self) -> "Selector":
        if (self.index is None) == (not self._patterns()):
            raise ValueError("give either an index, or a label or type")
        return self

    def _patterns(self) -> dict[str, tuple[str, ...]]:
        keys = ("label", "type", "eye", "unit", "coordinate_system")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}

    def find(self, stream: StreamDescription) -> int | None:
        """The channel's index; None if there is no such channel, or several to choose from."""
        if self.index is not None:
            return self.index if self.index < stream.channel_count else None
        patterns = self._patterns().items()
        found = [
            index
            for index, channel in enumerate(stream.channels)
            if all(matches(wanted, channel.get(key, "")) for key, wanted in patterns)
        ]
        if self.nth is None:
            return found[0] if len(found) == 1 else None
        return found[self.nth - 1] if len(found) >= self.nth else None

    def __str__(self) -> str:
        described = " and ".join(f"{key} {patterns[0]!r}" for key, patterns in self._patterns().items())
        return described or f"index {self.index}"


class Validity(Selector):
    """A channel that vouches for another while it lies from `min` to `max`, or has `bit` set."""

    min: float = 0.5
    max: float = 1e30
    bit: int | None = Field(None, ge=0, le=52)
    optional: bool = False


class Channel(Selector):
    scale: float = Field(1.0, gt=0)
    valid: Validity | None = None

    def missing_from(self, stream: StreamDescription) -> Selector | None:
        needed = (self,) if self.valid is None or self.valid.optional else (self, self.valid)
        return next((selector for selector in needed if selector.find(stream) is None), None)


class Reading(Table):
    """The channels of one quantity. `both` is for a value that is not told by eye."""

    left: OneOrMore[Channel] = ()
    right: OneOrMore[Channel] = ()
    both: OneOrMore[Channel] = ()
    optional: bool = False  # use whichever eyes are there, instead of needing all

    @property
    def width(self) -> int:
        return 1

    @model_validator(mode="after")
    def _eyes_are_whole(self) -> "Reading":
        if {len(eye) for eye in (self.left, self.right, self.both) if eye} != {self.width}:
            raise ValueError(f"give left, right or both, with {self.width} channel(s) each")
        return self

    def missing_from(self, stream: StreamDescription) -> Selector | None:
        channels = (*self.left, *self.right, *self.both)
        return next(filter(None, (channel.missing_from(stream) for channel in channels)), None)

    def eyes_in(self, stream: StreamDescription) -> tuple[tuple[Channel, ...], ...]:
        """The left and the right eye's channels (one may be empty), or nothing if `stream` does not have them."""
        if not self.optional and self.missing_from(stream):
            return ()
        left, right, both = (
            () if any(channel.missing_from(stream) for channel in eye) else eye
            for eye in (self.left, self.right, self.both)
        )
        if left or right:
            return left, right
        return (both, ()) if both else ()


class Pupil(Reading):
    unit: PupilUnit | None = None  # None: the user must say
    foreshortened: bool = False


class Gaze(Reading):
    """Each eye is [x, y] from the top left, or a direction [x, y, z] with x right, y up and z ahead."""

    on: Literal["screen", "headset", "scene"]
    unit: Literal["fraction", "pixels", "direction"]
    pixels: tuple[Annotated[int, Field(gt=0)], Annotated[int, Field(gt=0)]] | None = None  # None: the user must say
    flip_x: bool = False
    flip_y: bool = False
    zero_is_lost: bool = False

    @property
    def width(self) -> int:
        return 3 if self.unit == "direction" else 2


class Openness(Reading):
    wide_open: float = Field(1.0, gt=0)


class Geometry(Table):
    """Channels that measure the set-up. Each is named after the setting that it stands in for."""

    screen_width_cm: Channel | None = None
    screen_height_cm: Channel | None = None
    distance_cm: Channel | None = None


class Match(Table):
    """What else a stream must have for the profile to be picked unasked. The highest priority wins."""

    name: OneOrMore[str] = ()
    type: OneOrMore[str] = ()
    channel_count: OneOrMore[int] = ()
    priority: int = 0

    def holds_for(self, stream: StreamDescription) -> bool:
        counted = not self.channel_count or stream.channel_count in self.channel_count
        return counted and matches(self.name, stream.name) and matches(self.type, stream.type)


AnyReading = TypeVar("AnyReading", bound=Reading)


def first_present(alternatives: tuple[AnyReading, ...], stream: StreamDescription) -> AnyReading | None:
    return next((reading for reading in alternatives if reading.eyes_in(stream)), None)


class Profile(Table):
    """`pupil`, `gaze` and `openness` each list alternatives: the first whose channels are there is used."""

    version: Literal[1] = 1
    name: str  # the file's name, unless given
    description: str = ""
    source: str = ""
    verified_on_hardware: bool = False
    match: Match = Field(default_factory=Match)
    pupil: OneOrMore[Pupil]
    gaze: OneOrMore[Gaze] = ()
    openness: OneOrMore[Openness] = ()
    geometry: Geometry = Field(default_factory=Geometry)

    @model_validator(mode="after")
    def _has_a_pupil(self) -> "Profile":
        if not self.pupil:
            raise ValueError("give at least one [pupil] table")
        return self

    def missing_from(self, stream: StreamDescription) -> Selector | None:
        """A channel that the profile needs and `stream` lacks."""
        sections: tuple[tuple[Reading, ...], ...] = (self.pupil, self.gaze, self.openness)
        for alternatives in sections:
            needed = [reading for reading in alternatives if alternatives is self.pupil or not reading.optional]
            if needed and first_present(alternatives, stream) is None:
                return needed[0].missing_from(stream)
        return None
