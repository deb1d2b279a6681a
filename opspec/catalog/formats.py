"""Tensor formats: canonical names, CANN's enumerators, and how pages spell them."""

from typing import NamedTuple


class FormatInfo(NamedTuple):
    name: str  # after `FORMAT_` in `ge::Format`
    value: int
    private: bool = False  # as opbase's `IsPrivateFormat` has it
    rank: int | None = None  # the rank that the letters of a public format spell
    in_acl: bool = True  # False for the formats that only `ge::Format` has


FORMATS = {
    info.name: info
    for info in (
        FormatInfo("ND", 2),
        FormatInfo("NC", 35, rank=2),
        FormatInfo("NCL", 47, rank=3),
        FormatInfo("NCHW", 0, rank=4),
        FormatInfo("NHWC", 1, rank=4),
        FormatInfo("HWCN", 16, rank=4),
        FormatInfo("CHWN", 14, rank=4, in_acl=False),
        FormatInfo("NCDHW", 30, rank=5),
        FormatInfo("NDHWC", 27, rank=5),
        FormatInfo("DHWCN", 31, rank=5, in_acl=False),
        FormatInfo("DHWNC", 36, rank=5, in_acl=False),
        FormatInfo("FRACTAL_Z_C04", 13, in_acl=False),
        FormatInfo("NC1HWC0", 3, private=True),
        FormatInfo("NC1HWC0_C04", 12, private=True),
        FormatInfo("NDC1HWC0", 32, private=True),
        FormatInfo("FRACTAL_Z", 4, private=True),
        FormatInfo("FRACTAL_Z_3D", 33, private=True),
        FormatInfo("FRACTAL_NZ", 29, private=True),
        FormatInfo("FRACTAL_NZ_C0_2", 52, private=True),
        FormatInfo("FRACTAL_NZ_C0_4", 53, private=True),
        FormatInfo("FRACTAL_NZ_C0_8", 54, private=True),
        FormatInfo("FRACTAL_NZ_C0_16", 50, private=True),
        FormatInfo("FRACTAL_NZ_C0_32", 51, private=True),
        FormatInfo("UNDEFINED", -1),  # `aclFormat` only
    )
}

# What `is_public` admits: a layout that a caller can name, unlike the chip's own and `UNDEFINED`.
PUBLIC_FORMATS = frozenset(name for name, info in FORMATS.items() if not info.private and name != "UNDEFINED")

_NICKNAMES = {"NZ": "FRACTAL_NZ", "5HD": "NC1HWC0", "6HD": "NDC1HWC0"}

# Every spelling that means a format, in lower case.
SPELLINGS = {
    prefix + spelling.lower(): name
    for spelling, name in ({name: name for name in FORMATS} | _NICKNAMES).items()
    for prefix in ("", "format_", "acl_format_", "acl_")
}


def format_named(spelling: str) -> str | None:
    """The canonical name for `NZ`, `ACL_FORMAT_ND` and the like."""
    return SPELLINGS.get(spelling.lower())
