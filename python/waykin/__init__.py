"""Fast, exact distances between time-stamped trajectories."""

from waykin.collection.trajectories import Trajectories as Trajectories
from waykin.collection.trajectories import Trajectory as Trajectory
from waykin.reading.files import read as read
