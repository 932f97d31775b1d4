"""What a stream says about itself. Files have descriptions too, so this module does not need liblsl."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from xml.etree import ElementTree

from livepupil.errors import LivepupilError


@dataclass(frozen=True)
class StreamDescription:
    """`channels` holds the metadata (label, type, eye, unit...) of as many channels as have any."""

    name: str
    channel_count: int
    channels: tuple[Mapping[str, str], ...] = ()
    type: str = ""
    host: str = ""
    source_id: str = ""
    uid: str = ""  # differs each time the sender starts
    declared_rate_hz: float = 0.0
    is_text: bool = False
    xml: str = field(default="", repr=False)

    @classmethod
    def from_labels(cls, name: str, labels: Iterable[str]) -> "StreamDescription":
        channels = tuple({"label": label} for label in labels)
        return cls(name, len(channels), channels)

    @classmethod
    def from_xml(cls, xml: str) -> "StreamDescription":
        try:
            info = ElementTree.fromstring(xml)
            channel_count = int(info.findtext("channel_count", ""))
            declared_rate_hz = float(info.findtext("nominal_srate", "0"))
        except (ElementTree.ParseError, ValueError) as error:
            raise LivepupilError(f"A stream's description is damaged ({error}). Check its sender.") from error
        channels = info.findall("desc/channels/channel")[:channel_count]
        return cls(
            name=info.findtext("name", ""),
            channel_count=channel_count,
            channels=tuple({entry.tag: (entry.text or "").strip() for entry in channel} for channel in channels),
            type=info.findtext("type", ""),
            host=info.findtext("hostname", ""),
            source_id=info.findtext("source_id", ""),
            uid=info.findtext("uid", ""),
            declared_rate_hz=declared_rate_hz,
            is_text=info.findtext("channel_format") == "string",
            xml=xml,
        )

    @property
    def address(self) -> str:
        return f"{self.name}@{self.host}" if self.host else self.name

    def channel_summary(self, at_most: int = 45) -> str:
        labels = [f"{index} {channel.get('label', '')}".strip() for index, channel in enumerate(self.channels)]
        if not labels:
            return f"{self.channel_count} without labels"
        return ", ".join(labels[:at_most]) + (", ..." if len(labels) > at_most else "")
