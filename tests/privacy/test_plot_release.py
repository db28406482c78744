import numpy as np
import pytest
import waykin as wk
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from plain_privacy import EDGES, collect, walks


@pytest.mark.parametrize("place", ["plane", "antimeridian"])
@pytest.mark.parametrize("groups", [None, [3, 1]])
def test_each_box_is_drawn_where_it_is_and_in_one_piece(place, groups):
    release = wk.anonymize(collect(*walks(0, place), place), wk.Frechet(), k=4, cell=250)
    ax = wk.plot.release(release, groups, ax=Figure().add_subplot())
    boxes = release.boxes if groups is None else release.boxes.query("group in @groups")
    drawn = np.array([path.get_extents().extents for path in ax.collections[0].get_paths()])
    turn = 360 if place == "antimeridian" else 1e9
    assert_allclose((drawn - boxes[EDGES].to_numpy() + 1) % turn, 1, atol=1e-6)
    assert np.ptp(drawn[:, ::2]) < (1 if place == "antimeridian" else 1e5)


def test_only_a_release_is_drawn():
    with pytest.raises(TypeError, match="what anonymize gives"):
        wk.plot.release(collect(*walks(0, "plane"), "plane"))
