"""The four experiments of "Comparing Predictions of Object Movements".

    python examples/forecast_experiments.py                    # 100,000 simulated commuter trips
    python examples/forecast_experiments.py porto_trips.parquet

Prints a table per experiment and draws them all in one figure. Needs pandas and matplotlib.
"""

import argparse
import time
from dataclasses import dataclass
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import waykin as wk
from waykin import forecast as fc

MODELS = {
    "paper's CLT": {"model": "clt", "calibrate": False},
    "Basic1 (disc)": {"model": "disc"},
    "Basic2 (heading)": {"model": "heading"},
    "routes": {"model": "routes"},
}
MINUTES = np.arange(1, 11)
SHARES = np.arange(1, 11) / 10
RADII = np.arange(1, 11) * 100
QUERY_AT = 300
CLOAK = 300
BOXES_EACH_TIME = 10
THRESHOLD, MAX_OBJECTS = 0.1, 20
FRESH = "1min"


@dataclass
class Scene:
    """The objects seen at one time, and count queries about them `QUERY_AT` seconds later."""

    now: np.datetime64
    models: dict
    """Each model, of the objects that are still under way when the queries are answered."""
    boxes: list
    inside: np.ndarray
    """Whether each object really was in each box."""
    turn: np.ndarray
    """The share at which each object falls silent, or hides."""


def busy_times(trips, count):
    times = trips.to_frame()["time"].to_numpy("M8[us]")
    shares = np.linspace(0.5, 0.9, count + 2)[1:-1]
    return np.quantile(times.astype(np.int64), shares).astype(np.int64).astype("M8[us]")


def stage(trips, now, rng):
    models = {name: fc.fit(trips, now=now, max_age=FRESH, **how) for name, how in MODELS.items()}
    rows = pd.Index(trips.ids).get_indexer(models["routes"].ids)
    later = now + np.timedelta64(QUERY_AT, "s")
    truth = trips.at(later)[rows]
    known = ~np.isnan(truth[:, 0])
    truth = truth[known]
    # As in the paper, edges are normal about the middle of the city, with a quarter of its width.
    low, high = np.quantile(truth, [0.01, 0.99], axis=0)
    corners = np.sort(
        rng.normal((low + high) / 2, (high - low) / 4, (BOXES_EACH_TIME, 2, 2)), axis=1
    )
    inside = ((truth >= corners[:, :1]) & (truth <= corners[:, 1:])).all(axis=2)
    boxes = list(corners.reshape(-1, 4))
    models = {name: model[known] for name, model in models.items()}
    return Scene(now, models, boxes, inside, rng.random(len(truth)))


def chances(scene, name, cloak_radius, rng):
    """Each box's chance for each object. A cloaked one reports a disc that it is somewhere in."""
    model = scene.models[name]
    if cloak_radius:
        angle, reach = rng.uniform(0, 2 * np.pi, len(model)), np.sqrt(rng.random(len(model)))
        shift = cloak_radius * (reach * [np.cos(angle), np.sin(angle)]).T
        model = model.cloaked(
            fc.Linear(model.position, shift, lonlat=model.lonlat).center(1), cloak_radius
        )
    return np.array([model.probability(box, QUERY_AT) for box in scene.boxes])


def score_queries(scene, by_box, share):
    """Objects that still report are counted exactly, so only the others are scored."""
    # Every object takes its turn among them, so that a small share still gives many queries.
    groups = [(scene.turn + shift) % 1 < share for shift in SHARES]
    for silent, box in product(groups, range(len(scene.boxes))):
        chance, inside = by_box[box, silent], scene.inside[box, silent]
        count, actual = fc.poisson_binomial(chance), int(inside.sum())
        likely = chance >= THRESHOLD
        likeliest = np.argsort(np.argsort(-chance)) < MAX_OBJECTS
        yield {
            "actual": actual,
            "error_1": count.error_of_mean(actual),
            "error_2": count.expected_error(actual),
            "accuracy": min(count.mean, actual) / max(count.mean, actual) if actual else np.nan,
            "filter_1": np.sum(likely & inside),
            "both_filters": np.sum(likely & likeliest & inside),
        }


def summarise(records, by):
    table = pd.DataFrame(records).groupby(["model", by], sort=False).mean()
    for kept in ("filter_1", "both_filters"):
        table[kept] /= table["actual"]
    return table.reset_index()


def model_accuracy(trips, scenes):
    times = [scene.now for scene in scenes]
    table = fc.compare(trips, MODELS, MINUTES * 60, now=times, max_age=FRESH)
    table = table[table["forecasts"] > 0].copy()
    table["minutes"] = table["horizon"] / 60
    return table[["model", "minutes", "mean_error", "mean_deviation", "max_deviation", "coverage"]]


def by_share(scenes, rng, cloak_radius):
    records = []
    for name in MODELS:
        for scene in scenes:
            chance = chances(scene, name, cloak_radius, rng)
            for share in SHARES:
                labels = {"model": name, "share": share}
                records += [labels | query for query in score_queries(scene, chance, share)]
    return summarise(records, "share")


def by_radius(scenes, rng):
    records = []
    for name in MODELS:
        for scene in scenes:
            for radius in RADII:
                chance = chances(scene, name, radius, rng)
                labels = {"model": name, "radius": radius}
                records += [labels | query for query in score_queries(scene, chance, 0.1)]
    return summarise(records, "radius")


def response_time(scenes):
    """Milliseconds for a whole count distribution, unfiltered, as more objects wear cloaks."""
    records = []
    for name, scene, share in product(MODELS, scenes, SHARES):
        model = scene.models[name]
        model = model.cloaked(model.position, CLOAK * (scene.turn < share))
        start = time.perf_counter()
        for box in scene.boxes:
            model.count(box, QUERY_AT, arrivals=False)
        milliseconds = 1000 * (time.perf_counter() - start) / len(scene.boxes)
        records.append({"model": name, "share": share, "milliseconds": milliseconds})
    return pd.DataFrame(records).groupby(["model", "share"], sort=False).mean().reset_index()


def temporal_privacy(scenes):
    records = []
    for name in MODELS:
        fleets = [scene.models[name][:1000] for scene in scenes]
        for minutes in MINUTES:
            # `at` counts from now, and the silence from each object's last fix.
            radii = np.concatenate([m.hiding_radius(60 * minutes - m.age) for m in fleets])
            sizes = {"least": radii.min(), "mean": radii.mean(), "most": radii.max()}
            records.append({"model": name, "minutes": minutes, **sizes})
    return pd.DataFrame(records)


PANELS = [
    ("1. Model accuracy", "mean_deviation", "mean deviation (m)"),
    ("1. Model accuracy", "max_deviation", "largest deviation (m)"),
    ("1. Model accuracy", "coverage", "share inside the 90% region"),
    ("2. Inactive objects", "error_1", "error of the mean count"),
    ("2. Inactive objects", "accuracy", "accuracy ratio"),
    ("2. Inactive objects", "both_filters", "relevant objects kept by both filters"),
    ("3a. Cloaks of 300 m", "accuracy", "accuracy ratio"),
    ("3b. A tenth cloaked", "accuracy", "accuracy ratio"),
    ("3c. Response time", "milliseconds", "milliseconds for a count"),
    ("4. Temporal privacy", "mean", "mean hiding radius (m)"),
]


def draw(tables, path):
    figure, grid = plt.subplots(2, 5, figsize=(21, 8), layout="constrained")
    for axes, (title, column, label) in zip(grid.flat, PANELS, strict=True):
        table = tables[title]
        across = table.columns[1]
        for name, rows in table.groupby("model", sort=False):
            axes.plot(rows[across], rows[column], marker=".", label=name)
        axes.set(title=title, xlabel=across, ylabel=label, ylim=(0, None))
    grid[0, 0].legend()
    figure.savefig(path, dpi=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", help="trips to read, in place of simulated ones")
    parser.add_argument("--trips", type=int, default=100_000, help="how many to simulate")
    parser.add_argument("--times", type=int, default=4, help="how many times to forecast from")
    parser.add_argument("--plot", default="forecast_experiments.png", help="the figure's file")
    args = parser.parse_args()

    trips = wk.read(args.file) if args.file else wk.datasets.commuters(args.trips, seed=0)
    trips = trips.split(gap="1h")  # A car that is parked all day is not under way.
    rng = np.random.default_rng(0)
    scenes = [stage(trips, now, rng) for now in busy_times(trips, args.times)]
    print("Objects in the queries at each time:", [len(scene.turn) for scene in scenes])
    tables = {
        "1. Model accuracy": model_accuracy(trips, scenes),
        "2. Inactive objects": by_share(scenes, rng, 0),
        "3a. Cloaks of 300 m": by_share(scenes, rng, CLOAK),
        "3b. A tenth cloaked": by_radius(scenes, rng),
        "3c. Response time": response_time(scenes),
        "4. Temporal privacy": temporal_privacy(scenes),
    }
    for title, table in tables.items():
        print(f"\n{title}\n{table.round(2).to_string(index=False)}")
    draw(tables, args.plot)


if __name__ == "__main__":
    main()
