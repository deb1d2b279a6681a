"""How a tree's unit-test harness differs from the others'."""

import re
from pathlib import Path

from msgspec import Struct

from opspec.sources.preprocessor import read_source


class Harness(Struct, frozen=True):
    scoped_product: bool  # `SocVersionManager`, rather than `SetPlatformSocVersion`.
    namespace: str  # Of `AnyValue`, under `Ops`.


_BY_STYLE = {"ops-nn": Harness(True, "NN"), "ops-math": Harness(False, "Math")}


def harness_of(root: Path, style: str | None = None) -> Harness:
    """The named style, or what the tree's own test headers declare. ops-nn's, for a tree that has none."""
    if style:
        return _BY_STYLE[style]
    default = _BY_STYLE["ops-nn"]
    platform = read_source(root / "tests/ut/op_api/stub/opdev/platform.h")
    any_value = read_source(root / "tests/ut/common/any_value.h") or ""
    namespace = re.search(r"namespace Ops\s*(?:\{\s*namespace |::)(\w+)", any_value, re.ASCII)
    return Harness(
        "SocVersionManager" in platform if platform else default.scoped_product,
        namespace[1] if namespace else default.namespace,
    )
