"""Short descriptions of collections, for terminals and notebooks."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import Fixes

_ROWS_AT_EACH_END = 5
_LONGEST_CELL = 60
_MOST_NAMES = 20


def counted(count: int, one: str, many: str) -> str:
    """A count with its noun."""
    return f"{count:,} {one if count == 1 else many}"


def contents(fixes: Fixes) -> str:
    """How many fixes there are, and what each holds."""
    parts = [counted(int(fixes.offsets[-1]), "fix", "fixes")]
    if fixes.points is not None:
        parts.append("/".join(axis_names(fixes)))
    if fixes.places is not None:
        parts.append(counted(len(np.unique(fixes.places)), "place", "places"))
    parts.append("no times" if fixes.clock is None else fixes.clock.value)
    return ", ".join(parts)


def axis_names(fixes: Fixes) -> tuple[str, ...]:
    """The column names of the positions."""
    if fixes.points is None:
        return ()
    return ("lon", "lat") if fixes.lonlat else ("x", "y", "z")[: fixes.points.shape[1]]


def describe(fixes: Fixes, roles: Mapping[str, str], dropped: Mapping[str, int]) -> list[str]:
    """A line each on the contents, the columns chosen, those kept and the rows left out."""
    lines = [f"{counted(len(fixes.offsets) - 1, 'trajectory', 'trajectories')}, {contents(fixes)}"]
    if roles:
        lines.append("columns: " + ", ".join(f"{role}={name!r}" for role, name in roles.items()))
    if names := list(map(repr, fixes.columns)):
        lines.append("kept: " + ", ".join(names[:_MOST_NAMES] + ["…"] * (len(names) > _MOST_NAMES)))
    if reasons := [f"{count:,} {reason}" for reason, count in dropped.items() if count]:
        lines.append("dropped: " + ", ".join(reasons))
    return lines


def html_table(
    caption: list[str], fixes: Fixes, ids: NDArray[Any], persons: NDArray[Any] | None
) -> str:
    """The first and last few trajectories, with all text escaped."""
    shown = np.arange(len(ids))
    shortened = len(shown) > 2 * _ROWS_AT_EACH_END
    if shortened:
        shown = np.r_[shown[:_ROWS_AT_EACH_END], shown[-_ROWS_AT_EACH_END:]]
    starts, stops = fixes.offsets[shown], fixes.offsets[shown + 1]
    columns: dict[str, Iterable[Any]] = {"": shown, "id": ids[shown]}
    if persons is not None:
        columns["person"] = persons[shown]
    columns["fixes"] = stops - starts
    if fixes.times is not None:
        columns["start"] = _time_texts(fixes.times[starts])
        columns["end"] = _time_texts(fixes.times[stops - 1])
    rows = [_html_row("td", cells) for cells in zip(*columns.values(), strict=True)]
    if shortened:
        rows.insert(_ROWS_AT_EACH_END, _html_row("td", "…" * len(columns)))
    # The classes stop notebooks from typesetting an id with dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{"<br>".join(map(escape, caption))}</p>'
        f"<table><thead>{_html_row('th', columns)}</thead><tbody>{''.join(rows)}</tbody></table>"
        "</div>"
    )


def _time_texts(times: NDArray[Any]) -> list[str]:
    if times.dtype.kind == "M":
        return [str(time).replace("T", " ") for time in times.astype("M8[s]")]
    return [f"{time:.12g}" for time in times]


def _html_row(tag: str, cells: Iterable[Any]) -> str:
    texts = (
        text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
        for text in map(str, cells)
    )
    return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"
