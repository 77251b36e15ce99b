"""XML with the faults that Genius's own reader overlooks."""

import re
from typing import Any

from lxml import etree

from parley.documents import DocumentError

# libxml2 recovers from these with nothing lost, but for a wrong byte, which it marks with U+FFFD.
HARMLESS = {"ERR_INVALID_ENCODING", "ERR_RESERVED_XML_NAME", "ERR_LT_IN_ATTRIBUTE", "ERR_HYPHEN_IN_COMMENT"}
# It would drop the "&D" of "R&D". In UTF-16 a NUL stands beside each ampersand, and none is touched.
BARE_AMPERSAND = re.compile(rb"(?<!\0)&(?!\0|(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")


def read_xml(content: bytes, name: str) -> Any:
    """The root element, or `DocumentError`."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(BARE_AMPERSAND.sub(b"&amp;", content), parser)
    except etree.XMLSyntaxError:
        root = None
    declared = None if root is None else root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise DocumentError(f"{name}: it declares entities, which are not allowed. Remove them.")
    faults = [fault for fault in parser.error_log.filter_from_errors() if fault.type_name not in HARMLESS]
    if faults or root is None:
        cause = f"line {faults[0].line}: {faults[0].message.strip()}" if faults else "it is empty"
        raise DocumentError(f"{name}: this is not XML ({cause}).")
    return root
