import stat

import pytest
from waykin._files import replacing


def test_a_new_file_has_ordinary_permissions(tmp_path):
    (tmp_path / "plain").touch()
    with replacing(tmp_path / "new.csv") as draft:
        assert draft.suffix == ".csv"
        draft.write_text("new")
        assert not (tmp_path / "new.csv").exists()
    assert (tmp_path / "new.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert {path.name for path in tmp_path.iterdir()} == {"new.csv", "plain"}


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("new", 0o600)
    assert link.is_symlink()


def test_an_interrupted_write_leaves_only_the_old_file(tmp_path):
    def write_half():
        with replacing(file) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    file = tmp_path / "file"
    file.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert (file.read_text(), list(tmp_path.iterdir())) == ("old", [file])


@pytest.mark.parametrize(("name", "cause"), [(".", "it is a folder"), ("no/file", "no folder")])
def test_a_place_that_cannot_take_a_file_is_named(tmp_path, name, cause):
    with pytest.raises(ValueError, match=cause), replacing(tmp_path / name):
        pass
