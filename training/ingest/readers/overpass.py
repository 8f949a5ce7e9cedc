"""The answers of the Overpass API, put in the order in which GDAL needs OpenStreetMap's XML."""

import re
from xml.etree.ElementTree import Element, fromstring, tostring

from .file import File

_ORDER = ("node", "way", "relation")
_STAND_IN_IDS = {"way": 10**12, "relation": 2 * 10**12}


def is_unordered(file: File) -> bool:
    """Whether a way's nodes come after it or not at all. GDAL would drop it without a word."""
    past_nodes, rest = False, b""
    for block in file.blocks():
        text, rest = rest + block, block[-12:]
        if not past_nodes and (first := re.search(rb"<(way|relation)\s", text)):
            past_nodes, text = True, text[first.start() :]
        if past_nodes and re.search(rb"<(node|center|bounds)\s", text):
            return True
    return False


def in_order(xml: bytes) -> bytes:
    """Each object once. One that comes with its middle or its bounds becomes a node there."""
    root, objects = fromstring(xml), dict[tuple[int, str | None], Element]()
    for element in root:
        if element.tag in _ORDER:
            key = _ORDER.index(element.tag), element.get("id")
            # An object that is also a part of another comes again without its tags.
            if key not in objects or element.find("tag") is not None:
                objects[key] = element
    elements = [_as_node(element) for element in objects.values()]
    root[:] = sorted(elements, key=lambda element: _ORDER.index(element.tag))
    return tostring(root, "unicode").encode()


def _as_node(element: Element) -> Element:
    frames = [part.attrib for part in element if part.tag in ("center", "bounds")]
    if element.tag == "node" or not frames:
        return element
    node = Element("node", id=str(_STAND_IN_IDS[element.tag] + int(element.get("id", 0))))
    for axis in ("lon", "lat"):
        ends = [float(value) for key, value in frames[0].items() if key.endswith(axis)]
        node.set(axis, str(sum(ends) / max(len(ends), 1)))
    node.extend(element.findall("tag"))
    return node
