"""TeX as MathML, which a browser draws without any script or download."""

import html
import re
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element

MAX_TEX = 2_000  # characters of one formula; more is shown as typed
TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "menclose"),
    *("msub", "msup", "msubsup", "mfrac", "msqrt", "mroot", "mover", "munder", "munderover"),
    *("mtable", "mtr", "mtd"),
}
ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "linethickness"}
# Macros can grow without end, and the converter drops what follows a comment sign.
_LEFT_AS_TYPED = re.compile(r"\\(\w*command|\w*environment|def|let|Declare\w+)\b|(?<!\\)%")
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]+;")


def as_mathml(tex: str, as_typed: str, *, is_block: bool) -> str:
    """It still needs sanitising. A formula that cannot be drawn stays `as_typed`."""
    if len(tex) > MAX_TEX or _LEFT_AS_TYPED.search(tex):
        return as_typed
    try:
        formula = convert_to_element(tex, display="block" if is_block else "inline")
    except Exception:  # it has a class of its own for each mistake in the TeX
        return as_typed
    for part in formula.iter():
        part.text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), part.text or "")
    return ElementTree.tostring(formula, "unicode", short_empty_elements=False)
