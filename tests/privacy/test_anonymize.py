import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from numpy.testing import assert_allclose, assert_array_equal
from plain_privacy import EDGES, collect, groups_of, published, walks


def town(clock="seconds", place="plane", persons=None):
    return collect(*walks(0, place), place, clock, persons)


def road(y):
    return [(x, y) for x in range(10, 2000, 100)]


def anonymize(trips, measure=None, **options):
    return wk.anonymize(trips, measure or wk.Frechet(), **{"k": 3, "cell": 250} | options)


def test_the_pieces_of_a_split_are_one_person():
    hours = np.arange(20) // 2 * 3600 + np.arange(20) % 2
    trips = wk.Trajectories.from_arrays([road(0), road(900)], [hours] * 2).split(gap="30min")
    with pytest.raises(ValueError, match="ids_are_persons"):
        anonymize(trips, k=2)
    with pytest.raises(ValueError, match="2 different people, fewer than k=3"):
        anonymize(trips, ids_are_persons=True)
    boxes = anonymize(trips, k=2, ids_are_persons=True).boxes
    assert ((boxes.ymin <= 0) & (boxes.ymax > 900)).all()


def test_known_persons_overrule_the_claim_that_ids_are_persons():
    trips = wk.Trajectories.from_arrays([road(0), road(1)], persons=["ann", "ann"])
    with pytest.raises(ValueError, match="fewer than k=2"):
        anonymize(trips, k=2, ids_are_persons=True)


@pytest.mark.parametrize(
    "spellings",
    [
        ["Ann Lee", "ann lee", " ANN  LEE\t", "AnnLee", "Ann\xa0Lee", "\ufeffAnn\u200b Lee"],
        ["Jos\xe9", "Jose\u0301", "JOS\xc9", "\uff2aos\xe9"],
        ["Stra\xdfe", "STRASSE", "STRA\u1e9eE"],
        ["Y\u0131ld\u0131z", "YILDIZ"],
        [7, "7", " 7", 7.0, "7.0", b"7", "\uff17"],
        ["bo\u2764", "bo\u2764\ufe0f", "b\x00o\u2764", "bo\u2764".encode()],
        [("Ann", 1), ("ann ", "1")],
    ],
)
def test_spellings_of_one_label_are_one_person(spellings):
    persons = [*spellings, "somebody else"]
    trips = wk.Trajectories.from_arrays([road(0)] * len(persons), persons=persons)
    assert anonymize(trips, k=2).sizes.tolist() == [2]


@pytest.mark.parametrize(("column", "is_person"), [("user_id", True), ("device_id", False)])
def test_a_guess_is_trusted_only_if_the_name_means_a_person(column, is_person):
    frame = town().to_frame().rename(columns={"id": "trip_id", "person": column})
    trips = wk.Trajectories.from_frame(frame)
    if not is_person:
        with pytest.raises(ValueError, match=f"person='{column}'"):
            anonymize(trips)
        trips = wk.Trajectories.from_frame(frame, person=column)
    assert anonymize(trips).sizes.min() >= 3


@pytest.mark.parametrize("seed", range(4))
def test_neither_the_order_of_rows_nor_any_name_changes_the_file(seed, tmp_path):
    rng = np.random.default_rng(seed)
    # Many trips are equal, so that only their people tell them apart.
    points, persons = rng.integers(0, 2, (60, 2, 2)) * 900.0, rng.integers(0, 14, 60)
    order, names = rng.permutation(60), rng.permutation(14)
    first = anonymize(collect(points, None, "plane", "none", persons), threads=1)
    second = anonymize(collect(points[order], None, "plane", "none", names[persons[order]]))
    assert published(first, tmp_path) == published(second, tmp_path)


@pytest.mark.parametrize("measure", [wk.Edit(), wk.Jaccard(), wk.MetricEdit(), wk.DTW()])
def test_no_name_height_or_kept_column_is_read_or_published(measure, tmp_path):
    frame = town().to_frame().rename(columns={"person": "secret-column"})
    secrets = [f"secret-{row % 9}" for row in range(len(frame))]
    frame = frame.assign(place=secrets, secret=secrets, id="secret" + frame.id.astype(str))
    trips = wk.Trajectories.from_frame(frame, person="secret-column")
    release = anonymize(trips, measure, outliers=2)
    assert b"secret" not in pickle.dumps(release)
    assert not release.trajectories.columns
    points, seconds = walks(0, "plane")
    solid = collect([np.column_stack([p, 99 * p[:, 0]]) for p in points], seconds, "plane")
    plain = anonymize(solid, measure, outliers=2)
    assert published(release, tmp_path) == published(plain, tmp_path)


def test_the_reference_of_erp_loses_its_height_with_the_trips():
    trips = wk.Trajectories.from_arrays([[(10, 10, 5)], [(20, 20, 900)]], persons=[1, 2])
    assert anonymize(trips, wk.ERP((0, 0, 0)), k=2).boxes.xmax.tolist() == [250, 250]


def test_a_set_that_is_regrouped_in_parts_is_the_same_with_any_threads(tmp_path):
    rng = np.random.default_rng(0)
    trips = collect(rng.uniform(0, 8000, (400, 2, 2)), None, "plane", "none", np.arange(400) % 9)
    one, three = (anonymize(trips, threads=threads) for threads in (1, 3))
    assert published(one, tmp_path) == published(three, tmp_path)
    assert one.sizes.min() >= 3
    assert one.boxes.query("step == 0").trips.sum() == 400


def test_groups_are_chosen_for_small_boxes():
    rng = np.random.default_rng(0)
    ends = rng.uniform(0, 8000, (200, 2, 2))
    trips = collect(ends, None, "plane", "none")
    labels = wk.k_gather(trips, wk.Frechet(), k=5).labels

    def mean_log_side(*releases):
        boxes = pd.concat([release.boxes for release in releases])
        return np.average(np.log2(boxes.xmax - boxes.xmin), weights=boxes.trips)

    gathered = [
        anonymize(trips[labels == label], k=int((labels == label).sum())) for label in set(labels)
    ]
    assert mean_log_side(anonymize(trips, k=5)) < mean_log_side(*gathered) - 0.3


def test_fixes_are_matched_along_the_route_and_not_by_the_share_covered():
    main = [(x, 10) for x in range(10, 8000, 100)]
    feeder = [(10, y) for y in range(3010, 10, -100)]
    boxes = anonymize(collect([main, main, feeder + main], None, "plane", "none")).boxes
    assert (boxes.xmax - boxes.xmin).tolist() == [4000] + [250] * (len(boxes) - 1)
    assert len(boxes) >= 6


def test_groups_with_the_same_boxes_are_one():
    trips = wk.Trajectories.from_arrays([road(0)] * 40, persons=np.arange(40) % 10)
    assert anonymize(trips).boxes[
        ["group", "people", "trips"]
    ].drop_duplicates().values.tolist() == [[0, 10, 40]]


def test_a_window_keeps_hours_apart_even_if_one_trip_has_its_hour_to_itself():
    rng = np.random.default_rng(0)
    starts = np.r_[np.repeat([8, 12, 17], 12), 3] * 3600
    points = rng.uniform(0, 3000, (37, 2, 2))
    trips = collect(points, starts[:, None] + (0, 600), "plane")
    boxes = anonymize(trips, wk.Frechet("10min")).boxes
    assert boxes.group[boxes.end - boxes.start > 900].nunique() == 1
    assert anonymize(trips, wk.Frechet("10min"), outliers=1).time_shift == 450
    with pytest.raises(ValueError, match="first 36, are at an infinite distance"):
        anonymize(trips, wk.Frechet("10min", ends="strict"))


def test_a_group_spans_midnight_when_the_day_wraps():
    seconds = [[86_300, 86_390], [864_010, 864_100], [86_000, 86_500]]
    trips = collect(np.zeros((3, 2, 2)), seconds, "plane", "day")
    boxes = anonymize(trips, wk.Frechet("5min")).boxes
    assert_array_equal(boxes[["start", "end"]], [[85_500, 87_300]] * 2)


def test_the_figures_follow_from_the_boxes():
    release = anonymize(town(persons=np.arange(30) % 26), outliers=4)
    groups = groups_of(release)
    trips = [boxes["trips"][0] for boxes in groups]
    radii = [(boxes["xmax"] - boxes["xmin"]).max() / 2**0.5 for boxes in groups]
    shifts = [(boxes["end"] - boxes["start"])[[0, -1]].max() / 2 for boxes in groups]
    assert_allclose(release.distortion, np.average(radii, weights=trips))
    assert_allclose(release.max_distortion, max(radii))
    assert_allclose(release.time_shift, np.average(shifts, weights=trips))
    assert release.people_left_out <= release.left_out == 30 - sum(trips) <= 4


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize(
    ("clock", "place"), [("none", "plane"), ("unzoned", "city"), ("zoned", "antimeridian")]
)
def test_the_file_reads_back(name, clock, place, tmp_path):
    release = anonymize(town(clock, place), k=5)
    release.write(tmp_path / name)
    read = wk.read(tmp_path / name)
    for ours, theirs in zip(release.trajectories, read, strict=True):
        assert_array_equal(ours.points, theirs.points)
        assert_array_equal(ours.times, theirs.times)
    for column in [*EDGES, "people", "trips"]:
        assert_array_equal(read[column], release.boxes[column])


def test_the_file_keeps_its_first_columns_and_the_frame_has_the_zone(tmp_path):
    trips = wk.Trajectories.from_arrays(
        *walks(0, "city"), persons=range(30), lonlat=True, tz="Asia/Tokyo"
    )
    release = pickle.loads(pickle.dumps(wk.anonymize(trips, wk.Frechet(), k=3)))
    assert published(release, tmp_path).startswith(b"id,time,lon,lat,people,")
    assert list(release.boxes) == ["group", "step", *EDGES, "start", "end", "people", "trips"]
    assert str(release.boxes.start.dt.tz) == "Asia/Tokyo"


def test_a_release_that_0_2_0_pickled_opens_whole(tmp_path):
    release = pickle.loads((Path(__file__).parent / "release-0.2.0.pickle").read_bytes())
    assert "unsafe to publish" in repr(release)
    assert (release.distortion, release.max_distortion, release.left_out) == (10, 15, 1)
    assert release.boxes.empty
    with pytest.warns(UserWarning, match="0.2.0.*do not publish"):
        written = published(release, tmp_path)
    assert pd.read_csv(io.BytesIO(written)).to_dict("list") == {
        "id": [0, 0, 1, 1],
        "time": [0, 60, 0, 60],
        "x": [0, 90, 0, 90],
        "y": [5, 5, 515, 515],
        "people": [2] * 4,
    }


def test_writing_needs_no_data_frame_library(tmp_path):
    script = """
import sys
sys.modules.update(pandas=None, pyarrow=None, polars=None)
import waykin as wk
trips = wk.Trajectories.from_arrays([[(0, 0)], [(1, 1)]], [[0], [9]], persons=[1, 2], tz="UTC")
for name in ("out.csv", "out.parquet"):
    wk.anonymize(trips, wk.Frechet(), k=2, cell=2).write(name)
    assert wk.read(name)[0].points[0].tolist() == [1, 1]
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("trips", "options", "cause"),
    [
        (town(), {"k": 1}, "k=1 hides nobody"),
        (town(), {"k": 2.5}, "whole number"),
        (town(), {"fixes": 10**12}, "at most 128"),
        (town(), {"cell": None}, "give cell="),
        (town(), {"cell": 0}, "above zero"),
        (town(), {"cell": 1e-300}, "larger cells"),
        (town(), {"cell": 1e300}, "cell must be"),
        (town(), {"slot": 1e-5}, "from a millisecond"),
        (town("day"), {"slot": "7min"}, "does not divide the day"),
        (town("unit"), {}, "slot must be a plain number"),
        (town("none"), {"measure": wk.Frechet(60)}, "needs times"),
        (town(), {"measure": wk.MetricEdit(ground=(["a"], [[0]]))}, "cannot use ground="),
        (town(), {"measure": wk.Frechet(60), "outliers": -1}, "outliers must be"),
        (town(), {"ids_are_persons": "no"}, "True or False"),
        (town(persons=[*range(29), " "]), {}, r"persons\[29\] is blank"),
        (town()[:0], {}, "fewer than k=3"),
        ([road(0), road(1)], {}, "must be a collection"),
        (wk.Trajectories.from_places(["ab", "ab"], persons=[1, 2]), {"k": 2}, "needs positions"),
    ],
)
def test_bad_input_is_named(trips, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        anonymize(trips, **options)


def test_the_taxis_get_boxes_of_under_half_the_side_of_a_uniform_grid(shared):
    trips = wk.read(shared / "data" / "porto_trips.parquet", person="id")
    boxes = wk.anonymize(trips, wk.Frechet(), k=5, fixes=2).boxes
    areas = (boxes.xmax - boxes.xmin) * (boxes.ymax - boxes.ymin) * 111.2**2 * 0.753
    assert np.exp(np.average(np.log(areas) / 2, weights=boxes.trips)) < 0.4 * 4
