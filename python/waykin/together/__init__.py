"""Parts of tracks: who met, and who travelled together."""

from waykin.together.groups import Convoys, convoys
from waykin.together.meetings import Encounters, encounters

__all__ = ["Convoys", "Encounters", "convoys", "encounters"]
