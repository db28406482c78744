"""Collections from data frames."""

from typing import Any

from waykin.collection.trajectories import Trajectories
from waykin.io.assembly.build import build
from waykin.io.formats.libraries import unwrap
from waykin.io.options import Options
from waykin.io.tables.frame_table import FrameTable


def read_frame(frame: Any, options: Options) -> Trajectories:
    """The trajectories in a data frame; see `Trajectories.from_frame`."""
    frame, options, shapes = unwrap(frame, options)
    return build(FrameTable(frame), options, shapes)
