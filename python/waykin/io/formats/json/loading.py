"""Loading JSON, and flattening its objects."""

import json
import re
from pathlib import Path
from typing import Any

from waykin.io.formats.opening import read_whole
from waykin.io.formats.records import Record

_ESCAPE = re.compile(r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")
"""Its group is half of a surrogate pair, as a shortened text may end in, which UTF-8 lacks."""
_BETWEEN_VALUES = re.compile(r"[\s,\x1e]*")


def load_values(file: Path) -> list[Any]:
    """The file's one value or, as in JSON Lines, its sequence of them."""
    content = read_whole(file, growth=5)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise ValueError("it is not in UTF-8, as JSON must be: save it as UTF-8") from None
    del content
    text = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    decode, values, end = json.JSONDecoder().raw_decode, [], 0
    while (between := _BETWEEN_VALUES.match(text, end)) and between.end() < len(text):
        try:
            value, end = decode(text, between.end())
        except json.JSONDecodeError as error:
            raise ValueError(f"its JSON is damaged or cut short ({error}): mend it there") from None
        values.append(value)
    return values


def flattened(record: Record, prefix: str = "") -> Record:
    """The fields of inner objects as ``outer.inner``, and lists as their text."""
    flat: Record = {}
    for name, value in record.items():
        if type(value) is dict:
            flat |= flattened(value, f"{prefix}{name}.")
        elif type(value) is not list:
            flat[prefix + name] = value
        elif name == "coordinates" and record.get("type") == "Point":
            flat |= dict(zip((f"{prefix}lon", f"{prefix}lat"), value, strict=False))
        else:
            flat[prefix + name] = json.dumps(value, ensure_ascii=False)
    return flat
