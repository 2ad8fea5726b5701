"""What a user may choose about a run. Importing this module costs nothing: no NumPy, no torch."""

from dataclasses import dataclass
from enum import StrEnum

DEFAULT_ENCODER = "sentence-transformers/LaBSE"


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
