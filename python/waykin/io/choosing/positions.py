"""Choosing the positions: columns of numbers, or one column of geometries."""

from collections.abc import Mapping, Sequence

from waykin.columns import Column
from waykin.io.cells.positions import NEGATIVE_SIDES, Position, is_wkt
from waykin.io.names import LAT, LON, keys_of, listed, one, only, open_to_roles, plain, usual, words
from waykin.io.options import Options
from waykin.io.table import texts_of

_NOT_A_POSITION = keys_of(
    "err error acc accuracy std sd sigma var variance delta diff min max dir ref hemisphere "
    "accel acceleration speed velocity g term"
)
_SIDE = keys_of("dir direction ref hem hemi hemisphere indicator gps ns ew n s e w")
_BESIDE_X = keys_of(
    "pos position coord coords coordinate loc location point center centre centroid utm local "
    "global world map m meter meters metre metres cm mm km px pixel pixels"
)


def choose_position(head: Mapping[str, Column], options: Options) -> Position:
    """The columns that the caller named, or else those whose names say so."""
    every, names = list(head), open_to_roles(head)
    geographic = options.lon is not None or options.lat is not None
    planar = options.x is not None or options.y is not None
    if geographic and planar:
        raise ValueError("give lon= and lat= for degrees, or x= and y= for a plane, but not both")
    plane = {"x": (options.x, ("x",)), "y": (options.y, ("y",))}
    globe = {"lon": (options.lon, LON), "lat": (options.lat, LAT)}
    pair = () if planar else _pair(every, globe) or _degrees_by_word(head, names)
    lonlat = bool(pair)
    pair = pair or _pair(every, plane) or _plane_by_word(names)
    if not pair:
        wkt = [name for name in names if is_wkt(head[name])]
        return Position(geometry=usual(names, "position", ["polyline"]) or next(iter(wkt), None))
    if pair[0] == pair[1]:
        if is_wkt(head[pair[0]]):
            return Position(lonlat=lonlat, geometry=pair[0])
        raise ValueError(f"both coordinates are the column {pair[0]!r}: name each")
    if lonlat:
        return Position(pair, True, tuple(n for n in names if is_hemisphere(n, head[n])))
    height = None if planar else usual(names, "z", ("z",))
    return Position((*pair, height) if height else pair, False)


def is_hemisphere(name: str, column: Column) -> bool:
    """Whether this is a column such as ``N/S`` or ``lat_ref`` that gives the sign of degrees."""
    of_axis = words(name) & keys_of(*LON, *LAT) and words(name) - keys_of(*LON, *LAT) <= _SIDE
    sides = {*NEGATIVE_SIDES[0], *NEGATIVE_SIDES[1], "e", "east", "n", "north"}
    is_named = bool(of_axis) or plain(name) in ("ew", "ns")
    return is_named and any(text.strip().lower() in sides for text in texts_of(column))


def _pair(
    names: Sequence[str], axes: Mapping[str, tuple[object, Sequence[str]]]
) -> tuple[str, ...]:
    found = {role: one(names, role, *axis) for role, axis in axes.items()}
    pair = tuple(name for name in found.values() if name is not None)
    if len(pair) == 1:
        missing = next(role for role, name in found.items() if name is None)
        raise ValueError(
            f"found {pair[0]!r} but no {missing} among the columns {listed(open_to_roles(names))}: "
            f"name it with {missing}="
        )
    return pair


def _pairs_by_word(names: Sequence[str], first: str, second: str) -> list[tuple[str, str]]:
    """The columns whose names differ only in one of these words, such as gps_lon and gps_lat."""
    firsts, seconds = (
        {
            words(name) - keys_of(f"{axis} n e s w north east"): name
            for name in names
            if words(name) & keys_of(axis)
        }
        for axis in (first, second)
    )
    return [(firsts[rest], seconds[rest]) for rest in firsts if rest in seconds]


def _degrees_by_word(head: Mapping[str, Column], names: Sequence[str]) -> tuple[str, ...]:
    pairs = _pairs_by_word([n for n in names if not words(n) & _NOT_A_POSITION], *LON, *LAT)
    if len(pairs) > 1 or {"x", "y"} <= set(map(plain, names)):  # A pair that is fixed is an origin.
        pairs = [pair for pair in pairs if any(head[name].changes().any() for name in pair)]
    if any(words(n) & {"min", "minutes"} and words(n) & keys_of(*LAT) for n in names):
        pairs = [pair for pair in pairs if not words(pair[0]) & {"deg", "degrees"}]  # Only a part.
    only([lon for lon, _ in pairs], "lon")
    return pairs[0] if pairs else ()


def _plane_by_word(names: Sequence[str]) -> tuple[str, ...]:
    possible = [name for name in names if len(words(name) - _BESIDE_X) == 1]
    pairs = _pairs_by_word(possible, "x easting", "y northing")
    only([x for x, _ in pairs], "x")
    return pairs[0] if pairs else ()
