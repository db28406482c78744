"""Draws docs/images from simulated data: ``python docs/make_images.py [HARBOUR_AIS_FILE]``."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import waykin as wk
from waykin import forecast as fc

IMAGES = Path(__file__).parent / "images"
WINDOWED = wk.Frechet(window="15min")


def groups(left, right):
    trips = wk.datasets.commuters(1500, lonlat=True).retime("day")
    distances = wk.pdist(trips, WINDOWED)
    gathering = wk.k_gather(distances, k=35)
    wk.plot.trajectories(trips, gathering, ax=left).set_title("1,500 simulated commutes, by group")
    wk.plot.matrix(distances, gathering, ax=right).set_title("Fréchet distance in a 15 min window")


def pair(left, right):
    a, b = wk.Trajectories.from_arrays(
        [
            [(0, 0), (200, 150), (400, 0), (600, 200), (800, 50), (1000, 150)],
            [(0, 100), (250, 260), (450, 90), (620, 310), (850, 160), (1000, 250)],
        ],
        [[0, 60, 120, 180, 240, 300], [0, 100, 190, 240, 270, 300]],
        ids=["a", "b"],
    )
    measure = wk.Frechet(window="45s")
    wk.plot.match(a, b, measure, ax=left)
    wk.plot.free_space(a, b, measure, ax=right)


def forecast(left, right):
    fleet = fc.fit(wk.datasets.commuters(3000), now="2024-03-07 08:00+01:00", max_age="1min")
    zone = (-2500, -2500, 2500, 2500)
    wk.plot.forecast(fleet, "1min", zone, ax=left)
    wk.plot.count(fleet.count(zone, "1min"), ax=right)


def comparison(left, right):
    drives = wk.datasets.commuters(2000).split(gap="1h")
    table = fc.compare(
        drives, ["routes", "momentum", "clt", "linear"], ["1min", "2min", "5min"], times=6
    )
    wk.plot.comparison(table, "mean_error", ax=left)
    wk.plot.comparison(table, "coverage", target=0.9, ax=right)


def harbour(file):
    log = wk.read(file)
    legs = log.split(stops=log.stops(radius=100, min_duration="2min"))
    routes = wk.routes(legs, wk.Frechet(), radius=300)
    figure, ax = plt.subplots(figsize=(9, 6.5), layout="constrained")
    wk.plot.trajectories(legs[routes.labels < 0], ax=ax, color="0.88")
    on_route = routes.labels >= 0
    wk.plot.trajectories(legs[on_route], routes.labels[on_route], ax=ax, alpha=0.5)
    ax.set(xlim=(-74.13, -73.89), ylim=(40.63, 40.785))
    ax.set_title(f"{len(legs):,} legs between stops, on {len(routes.centers)} routes")
    figure.savefig(IMAGES / "harbour.png", dpi=90)


if __name__ == "__main__":
    for file in sys.argv[1:]:
        harbour(file)
    for draw in groups, pair, forecast, comparison:
        figure, sides = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
        draw(*sides)
        figure.savefig(IMAGES / f"{draw.__name__}.png", dpi=80)
