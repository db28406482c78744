"""Axes, legends and colours."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from waykin.collection.labels import as_list
from waykin.columns import is_missing
from waykin.geometry import Floats

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a dollar sign in a user's label is a dollar sign."""

BLUE, ORANGE, RED, GREY = "tab:blue", "tab:orange", "tab:red", "0.7"

SCALE = colormaps["viridis"].with_extremes(bad=GREY)

LONGEST_LEGEND = 12

# Strong hues come before pale ones, and grey is kept for rows in no group.
_HUES = np.delete(colormaps["tab20"](np.r_[0:20:2, 1:20:2]), [7, 17], axis=0)


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return ax


def add_legend(ax: Axes, entries: Mapping[Any, Artist]) -> None:
    """A legend to the right of the axes, where it hides nothing and needs no search for room."""
    # Labels go in afterwards, since matplotlib 3.9 drops those that start with an underscore.
    legend = ax.legend(
        list(entries.values()),
        ["label"] * len(entries),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set(text=str(label), **PLAIN)


def even_sample(count: int, most: int) -> NDArray[np.int64]:
    """Up to `most` of `count` rows, evenly spaced from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def colors_of(codes: NDArray[np.int64]) -> Floats:
    """An RGBA row for each group's number, and grey for -1."""
    return np.where(codes[:, None] < 0, to_rgba_array(GREY), _HUES[codes % len(_HUES)])


class Groups(NamedTuple):
    """Each row's index into `names`, or -1 if it is in no group."""

    codes: NDArray[np.int64]
    names: list[Any]


def as_groups(groups: Any, count: int) -> Groups:
    """A result with labels, or a label for each of `count` rows. Else all are one group."""
    if groups is None:
        return Groups(np.zeros(count, np.int64), [None])
    labels = as_list(getattr(groups, "labels", groups), "groups", "labels")
    if len(labels) != count:
        raise ValueError(
            f"groups has {len(labels):,} labels for {count:,} trajectories: give one for each"
        )
    names = [name for name in dict.fromkeys(labels) if not is_missing(name) and name != -1]
    with suppress(TypeError):  # Labels of mixed kinds keep the order in which they appear.
        names = sorted(names)
    code_of = {name: code for code, name in enumerate(names)}
    return Groups(np.array([code_of.get(label, -1) for label in labels], np.int64), names)
