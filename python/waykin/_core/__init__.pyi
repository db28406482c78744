"""The Rust extension, with a stub per file of its bindings.

Arrays must be aligned and in C order.
"""

# ruff: noqa: F403
from waykin._core.curves import *
from waykin._core.forecast import *
from waykin._core.geometry import *
from waykin._core.grid import *
from waykin._core.measures import *
from waykin._core.running import *
from waykin._core.search import *
from waykin._core.steps import *
from waykin._core.stops import *
from waykin._core.together import *
from waykin._core.verbs import *

VERSION: str
