"""FIT, the binary format of sports watches and cycle computers."""

from datetime import UTC, datetime, timedelta
from typing import Any

from waykin.io.formats.records import Record
from waykin.io.formats.tracks.track import Track

_DEGREES_PER_SEMICIRCLE = 180 / 2**31
_EPOCH = datetime(1989, 12, 31, tzinfo=UTC)
_FIRST_DATE = 0x10000000
"""Smaller time stamps count from when the device was switched on."""


def fit_tracks(content: bytes) -> list[Track]:
    """A track for each activity or course. A file may be a chain of several."""
    import fitdecode  # type: ignore[import-untyped, unused-ignore]

    tracks: list[Track] = []
    frames = fitdecode.FitReader(
        content,
        processor=None,
        check_crc=fitdecode.CrcCheck.RAISE,
        error_handling=fitdecode.ErrorHandling.IGNORE,  # Some devices misstate a field's type.
    )
    try:
        for frame in frames:
            if frame.frame_type == fitdecode.FIT_FRAME_HEADER:
                tracks.append(Track("", []))
            elif frame.frame_type != fitdecode.FIT_FRAME_DATA:
                continue
            elif frame.name == "record":
                tracks[-1].fixes.append(_fix(frame.fields))
            elif frame.name == "session" and (sport := frame.get_value("sport", fallback=None)):
                first = tracks[-1].about.setdefault("sport", str(sport))
                tracks[-1].about["sport"] = first if first == str(sport) else "multisport"
    except (fitdecode.FitError, AssertionError) as error:
        raise ValueError(
            f"it is damaged or cut short ({str(error) or 'a message overruns it'}): "
            "export it again, or mend it with a FIT repair tool"
        ) from None
    return tracks


def _fix(fields: list[Any]) -> Record:
    # The "enhanced" speed and altitude are the plain ones, with a wider range. An app's own
    # fields may have no name, or that of one of the device's, which then wins.
    known = [f for f in fields if f.field and f.name and isinstance(f.value, int | float | str)]
    known.sort(key=lambda f: (f.field.field_type != "devfield", f.name.startswith("enhanced_")))
    fix: Record = {field.name.removeprefix("enhanced_"): field.value for field in known}
    for axis, name in (("lon", "position_long"), ("lat", "position_lat")):
        if name in fix:
            fix[axis] = fix.pop(name) * _DEGREES_PER_SEMICIRCLE
    if fix.get("timestamp", 0) >= _FIRST_DATE:
        fix["time"] = (_EPOCH + timedelta(seconds=fix.pop("timestamp"))).isoformat()
    return fix
