"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def check_writable(path: str | os.PathLike[str]) -> Path:
    """The real file that `path` names, or an error that says why it cannot be written."""
    named = Path(path).expanduser()
    target = Path(os.path.realpath(named))
    if target.is_dir():
        raise ValueError(f"cannot write {named}: it is a folder. Give the name of a file.")
    if target.exists() and not target.is_file():
        raise ValueError(f"cannot write {named}: it is not a regular file. Give another name.")
    if not target.parent.is_dir():
        raise ValueError(f"cannot write {named}: there is no folder {target.parent}. Create it.")
    if not os.access(target.parent, os.W_OK):
        raise ValueError(f"cannot write {named}: its folder is read-only. Choose another folder.")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write, and rename it over `path` if the block succeeds.

    The temporary file has the same name as `path`, so writers that choose a format by suffix
    work. It does not exist yet, and sits in a hidden folder beside `path` that is removed
    whatever happens. A file that is replaced keeps its permissions; a link is written through.
    """
    target = check_writable(path)
    folder = target.with_name(f".waykin-{secrets.token_hex(8)}")
    # For 0o700 itself, as in `tempfile`, Windows gives an owner-only ACL that the file would keep.
    folder.mkdir(mode=0o1700)
    try:
        draft = folder / Path(path).name
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
