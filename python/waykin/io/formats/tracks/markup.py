"""What the XML formats share."""

import codecs
import re
from collections.abc import Container
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from waykin.io.formats.records import Record

_ENCODING = re.compile(rb"""(?i)<\?xml[^>]{0,99}encoding\s*=\s*["'](?:utf|([\w-]+))""")
"""Expat knows neither Shift_JIS nor the spelling utf8, and .NET calls its UTF-8 files utf-16."""


def parse_xml(content: bytes) -> Element:
    """The root, with no namespace in any tag.

    Devices use prefixes that they never declare, and web templates put blank lines first.
    `ElementTree.parse` refuses both.
    """
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    declared = _ENCODING.match(content)
    encoding = declared and (declared[1] or b"utf-8").decode()
    try:
        parser.Parse(content.decode(encoding) if encoding else content, True)
    except expat.ExpatError as error:
        raise ValueError(f"its XML is damaged or cut short ({error}): export it again") from None
    root = builder.close()
    for element in root.iter():
        if ":" in element.tag:
            element.tag = element.tag.rpartition(":")[2]
    return root


def fields(element: Element, skip: Container[str] = ()) -> Record:
    """The text of the innermost elements, by tag. Of two with one tag, the first counts."""
    found: Record = {}
    for child in element:
        if child.tag in skip:
            continue
        if len(child):
            for tag, text in fields(child).items():
                found.setdefault(child.tag if child.tag == "HeartRateBpm" else tag, text)
        elif text := text_of(child):
            found.setdefault(child.tag, text)
    return found


def text_of(element: Element | None) -> str:
    """The text in an element, without blanks around it."""
    return "" if element is None else (element.text or "").strip()


def _refuse_entity(name: str, *_: object) -> NoReturn:
    raise ValueError(
        f"it declares the XML entity {name[:60]!r}, which may expand without limit: "
        "remove its DOCTYPE"
    )
