"""Compiles and loads the CGAL driver. CGAL is GPL, so it is used only where it is installed."""

import ctypes
import os
import shutil
import subprocess
import weakref
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benches.job import Absent
from benches.tracks import Floats

SOURCE = Path(__file__).with_name("cgal_driver.cpp")
LIBRARY = SOURCE.parent / "build" / "cgal_driver.so"


class Curves:
    """Planar curves, copied once into CGAL's own types so that no timing includes the copy."""

    def __init__(self, curves: list[Floats]) -> None:
        # A point given twice in a row changes no distance, but can make CGAL 6.2.1's too low.
        curves = [curve[np.r_[True, np.diff(curve, axis=0).any(axis=1)]] for curve in curves]
        self._count = len(curves)
        lengths = np.array([len(curve) for curve in curves], dtype=np.int64)
        points = np.concatenate(curves)
        address = _driver().load(points.ctypes, lengths.ctypes, ctypes.c_int64(self._count))
        self._curves = ctypes.c_void_p(address)
        weakref.finalize(self, _driver().release, self._curves)

    def pdist(self, error: float) -> Floats:
        distances = np.empty(self._count * (self._count - 1) // 2)
        _driver().pdist(self._curves, ctypes.c_double(error), distances.ctypes)
        return distances

    def within(self, radius: float) -> NDArray[np.bool_]:
        table = np.zeros((self._count, self._count), dtype=bool)
        _driver().within(self._curves, ctypes.c_double(radius), table.ctypes)
        return table


@cache
def _driver() -> ctypes.CDLL:
    if not LIBRARY.exists() or LIBRARY.stat().st_mtime < SOURCE.stat().st_mtime:
        _compile()
    driver = ctypes.CDLL(str(LIBRARY))
    driver.load.restype = ctypes.c_void_p
    return driver


def _compile() -> None:
    headers = _find_headers()
    compiler = shutil.which(os.environ.get("CXX", "c++"))
    if compiler is None:
        raise Absent("needs a C++ compiler")
    LIBRARY.parent.mkdir(exist_ok=True)
    flags = ["-std=c++17", "-O3", "-DNDEBUG", "-DCGAL_DISABLE_GMP", f"-I{headers}"]
    # Without the last flag, a shared library may not inline its own exported functions.
    shared = ["-shared", "-fPIC", "-fno-semantic-interposition"]
    subprocess.run([compiler, *flags, *shared, SOURCE, "-o", LIBRARY], check=True)


def _find_headers() -> Path:
    chosen = [os.environ.get("CGAL_PREFIX"), os.environ.get("CONDA_PREFIX")]
    for prefix in filter(None, [*chosen, "/usr", "/usr/local", "/opt/homebrew"]):
        if Path(prefix, "include/CGAL/Frechet_distance.h").exists():
            return Path(prefix, "include")
    raise Absent("needs CGAL's Fréchet headers (conda-forge's cgal-cpp) under CGAL_PREFIX")
