"""Install a wheel, an sdist or a git URL into a clean environment, and run the main job there."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

TRIPS = """\
trip_id,time,lon,lat
a,2024-05-01 08:00:00,0,0
a,2024-05-01 08:10:00,1,0
b,2024-05-01 09:00:00,0,0
b,2024-05-01 09:10:00,2,0
"""

CHECK = """\
import sys
import numpy
before = set(sys.modules)
import waykin
loaded = {name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
assert {name for name in loaded if not name.startswith("_sysconfig")} <= {"numpy", "waykin"}, loaded
assert abs(numpy.load("d.npy")[0] - 111_195.08) < 1
print("waykin", waykin.__version__, "works from", waykin.__file__, "on", waykin.simd_level())
"""


def main(package: str) -> None:
    package = package if "://" in package else str(Path(package).resolve())
    with tempfile.TemporaryDirectory() as folder:
        venv.create(Path(folder, "env"), with_pip=True)
        scripts = Path(folder, "env", "Scripts" if os.name == "nt" else "bin")
        Path(folder, "trips.csv").write_text(TRIPS)
        job = "pdist trips.csv --measure frechet --window 5min --retime start -o d.npy"
        for program, *arguments in (
            ["python", "-m", "pip", "install", "--quiet", package],
            ["waykin", *job.split()],
            ["python", "-c", CHECK],
        ):
            subprocess.run([scripts / program, *arguments], cwd=folder, check=True)


if __name__ == "__main__":
    main(sys.argv[1])
