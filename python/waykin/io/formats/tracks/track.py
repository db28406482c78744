"""What each of these formats is parsed into."""

from dataclasses import dataclass, field

from waykin.io.formats.records import Record


@dataclass
class Track:
    """Fixes with the fields ``lon``, ``lat``, perhaps ``time``, and any others, as written."""

    name: str
    fixes: list[Record]
    about: Record = field(default_factory=dict)
    """The fields that hold for the whole track."""
    loose: bool = False
    """Whether these are separate points, whose own fields may say which trajectory each is of."""
    spare: bool = False
    """Whether these may be only saved places, to be read if no file has anything else."""
