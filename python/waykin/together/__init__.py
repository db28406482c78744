"""Parts of tracks: who met, who travelled together, and who took this road."""

from waykin.together.groups import Convoys, convoys
from waykin.together.meetings import Encounters, encounters
from waykin.together.passes import Passes, find

__all__ = ["Convoys", "Encounters", "Passes", "convoys", "encounters", "find"]
