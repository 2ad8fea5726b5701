"""What a user may choose about a run. Importing this module costs nothing: no NumPy, no torch."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any, Self

from reasoning.errors import KgalignError

DEFAULT_ENCODER = "sentence-transformers/LaBSE"

LIMITS = {"candidate_count": (1, 50), "random_seed": (0, 2**32 - 1), "epochs": (0, 10_000)}


def check_limits(settings: object, limits: Mapping[str, tuple[int, int]], noun: str) -> None:
    """Each named field is a whole number within its limits, or None if that is its default."""
    for name, (least, most) in limits.items():
        value = getattr(settings, name)
        unset = value is None and getattr(type(settings), name) is None
        if not unset and (type(value) is not int or not least <= value <= most):
            raise KgalignError(f"The {noun} {name} must be a whole number from {least} to {most:,}.")


class Cardinality(StrEnum):
    """How many partners an entity may have. In many-to-one, several sources may share a target."""

    ONE_TO_ONE = "one-to-one"
    MANY_TO_ONE = "many-to-one"
    MANY_TO_MANY = "many-to-many"


class Method(StrEnum):
    """The selector that proposes candidates."""

    DEFAULT = "default"
    SCALEEA = "scaleea"
    GCN_ALIGN = "gcn-align"
    DERA_R = "dera-r"
    FILE = "file"


# These learn from seeds. The two with an encoder do without them when given one that `kgalign train` saved.
NEEDS_SEEDS = frozenset({Method.SCALEEA, Method.GCN_ALIGN, Method.DERA_R})
SAVES_ENCODER = frozenset({Method.SCALEEA, Method.DERA_R})


class Preset(StrEnum):
    """Our defaults, or the settings that a paper published."""

    DEFAULT = "default"
    PAPER = "paper"


class Channel(StrEnum):
    """ScaleEA's channels, in the order in which their results are listed."""

    NAME = "name"
    RELATION = "relation"
    ATTRIBUTE = "attribute"


class Descriptions(StrEnum):
    """Who turns an entity's triples into the text that DERA-R encodes."""

    TEMPLATE = "template"
    LLM = "llm"


@dataclass(frozen=True)
class RetrievalSettings:
    """Every field is plain JSON, so a run can store the settings that it used."""

    method: Method = Method.DEFAULT
    preset: Preset = Preset.DEFAULT
    encoder: str = ""  # a model's name or folder; empty for the method's own, "none" for no encoder
    candidate_count: int = 10
    random_seed: int = 0
    epochs: int | None = None  # of training; None for the preset's own, 0 to leave the encoder as it is
    channels: tuple[Channel, ...] = ()  # ScaleEA; empty for all, less the attribute channel on very large graphs
    max_distance: float = 0.15  # ScaleEA: the cosine distance within which a channel keeps a target
    descriptions: Descriptions = Descriptions.TEMPLATE  # DERA-R

    def __post_init__(self) -> None:
        check_limits(self, LIMITS, "setting")
        if type(self.max_distance) not in (int, float) or not 0 <= self.max_distance <= 2:
            raise KgalignError("The setting max_distance is a cosine distance, from 0 to 2.")
        if not isinstance(self.encoder, str):
            raise KgalignError("The setting encoder must be a model's name or folder.")
        if self.method in SAVES_ENCODER and self.encoder == "none":
            raise KgalignError(f"The method {self.method} cannot work without an encoder. Name one, or leave it out.")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Keys that are not retrieval settings are the caller's own, and are passed over."""
        given = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        try:
            for name, kind in (("method", Method), ("preset", Preset), ("descriptions", Descriptions)):
                given[name] = kind(given.get(name, getattr(cls, name)))
            given["channels"] = tuple(map(Channel, given.get("channels", ())))
        except (ValueError, TypeError) as error:
            raise KgalignError(f"Retrieval settings: {error}.") from None
        return cls(**given)

    def to_json(self) -> dict[str, Any]:
        names = {name: str(getattr(self, name)) for name in ("method", "preset", "descriptions")}
        return asdict(self) | names | {"channels": list(map(str, self.channels))}

    @property
    def needs_seeds(self) -> bool:
        """False where only a look at the encoder's folder can tell."""
        return self.method in NEEDS_SEEDS and not (self.encoder and self.method in SAVES_ENCODER)
