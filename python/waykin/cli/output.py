"""The files that a command writes. Any that it could not write is refused before the work."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import waykin as wk
from waykin._extras import require
from waykin._files import check_writable
from waykin._tables import Tabular
from waykin.collection.trajectories import fixes_of

_EXTRAS = {
    ".gpkg": {"pyogrio": "geo", "pyarrow": "geo"},
    ".html": {"pydeck": "plot"},
    ".zarr": {"zarr": "zarr"},
}
_ONLY_LONLAT = ".geojson", ".gpx"


class Output(NamedTuple):
    """What ``-o`` may name."""

    endings: tuple[str, ...]
    note: str = ""
    id_files: tuple[str, ...] = ()
    """The tables of ids that go beside a ``.npy`` file."""

    def allows(self, path: Path) -> bool:
        return path.name.lower().endswith(self.endings)

    def beside(self, path: Path) -> list[Path]:
        return [path.with_suffix(f".{name}.csv") for name in self.id_files]

    def __str__(self) -> str:
        *others, last = self.endings
        return f"{', '.join(others)} or {last}" if others else last


TABLE = Output((".csv", ".csv.gz", ".parquet"))
BOXES = Output((*TABLE.endings, ".gpkg", ".geojson", ".html"), ".html is an interactive map")
MAP = BOXES._replace(endings=(*BOXES.endings, ".gpx"))


def check_path(path: Path, output: Output, inputs: Sequence[Path]) -> None:
    """Refuse a name that the command cannot write, or whose writing would destroy an input."""
    if not output.allows(path):
        raise ValueError(f"this command cannot write {path}: the name must end in {output}")
    for module, extra in _EXTRAS.get(path.suffix.lower(), {}).items():
        require(module, extra)
    if is_store(path):  # A folder, which `pdist_to_zarr` checks before it starts.
        return
    for file in path, *output.beside(path):
        if file.exists() and any(map(file.samefile, inputs)):
            raise ValueError(f"{file} is one of the inputs: choose another name for the output")
        check_writable(file)


def check_positions(path: Path, trips: wk.Trajectories) -> None:
    """Refuse a map format that cannot hold what is found among `trips`."""
    if TABLE.allows(path) or not MAP.allows(path):
        return
    if fixes_of(trips).points is None:
        raise ValueError(f"cannot write {path}: these trips have no positions. Write {TABLE}")
    if path.suffix.lower() in _ONLY_LONLAT and not trips.lonlat:
        raise ValueError(
            f"cannot write {path}: its format holds only longitude and latitude, and these trips "
            "are planar. Write .gpkg, or name the columns with --lon and --lat"
        )


def is_store(path: Path) -> bool:
    return path.suffix.lower() == ".zarr"


def write(result: Tabular | wk.Trajectories, path: Path, color: str | None = None) -> str:
    """Write a file or a map, and say so."""
    if path.suffix.lower() == ".html":
        wk.plot.explore(result, color).save(path)
    else:
        result.write(path)
    return f"Wrote {' '.join(repr(result).split())} to {path}"
