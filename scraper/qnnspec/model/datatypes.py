"""The SDK's datatypes and quantization encodings, with the values that its pages don't give."""

import re

UNDEFINED = 0x7FFFFFFF

_FAMILIES = {"INT": 0, "UINT": 1, "FLOAT": 2, "SFIXED_POINT": 3, "UFIXED_POINT": 4, "BOOL": 5}
_WIDTHS = {
    "INT": (2, 4, 8, 16, 32, 64),
    "UINT": (2, 4, 8, 16, 32, 64),
    "FLOAT": (4, 8, 16, 32, 64),
    "SFIXED_POINT": (2, 4, 8, 16, 32),
    "UFIXED_POINT": (2, 4, 8, 16, 32),
    "BOOL": (8,),
}

# A code reads as hex: the family's byte, then the width in decimal digits.
DATATYPES: dict[str, int] = {
    f"{family}_{width}": _FAMILIES[family] << 8 | int(str(width), 16)
    for family, widths in _WIDTHS.items()
    for width in widths
} | {"BFLOAT_16": 0x0226, "STRING": 0x0608}

ENCODINGS: dict[str, int] = {
    "SCALE_OFFSET": 0,
    "AXIS_SCALE_OFFSET": 1,
    "BW_SCALE_OFFSET": 2,
    "BW_AXIS_SCALE_OFFSET": 3,
    "BLOCK": 4,
    "BLOCKWISE_EXPANSION": 5,
    "VECTOR": 6,
    "FLOAT_BLOCK": 7,
    "UNDEFINED": UNDEFINED,
}

DATATYPE_NAMES = {code: name for name, code in DATATYPES.items()}

_SPELLINGS = {name.replace("_", ""): name for name in DATATYPES}


def datatype_named(text: str) -> str | None:
    """`QNN_DATATYPE_INT_32`, `QNN_INT_32` and `Int32` all give `INT_32`."""
    return _SPELLINGS.get(re.sub(r"^QNN(DATATYPE)?", "", re.sub(r"[_ ]", "", text.upper())))


def datatypes_of(*families: str) -> tuple[str, ...]:
    return tuple(name for name in DATATYPES if name.rpartition("_")[0] in families)


def width(datatype: str) -> int:
    """The width in bits, or 0 for a string."""
    digits = datatype.rpartition("_")[2]
    return int(digits) if digits.isdigit() else 0
