"""How a tree's unit-test harness differs from the others'."""

import re
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from opspec.sources.preprocessor import read_source

_HOMES = ("tests/ut", "tests/ut/framework_normal")
_OLD_950 = "ASCEND910_95"


class Harness(Struct, frozen=True):
    scoped_product: bool  # `SocVersionManager`, rather than `SetPlatformSocVersion`.
    namespace: str  # Of `AnyValue`, under `Ops`.
    tiling_takes_product: bool = False  # As an argument; otherwise the build fixes it.
    counts_instances: bool = True  # Otherwise each slot has one tensor, and tiling reads no contents.
    infershape_header: str = "infershape_case_executor.h"
    name_of_950: str = "ASCEND950"  # In `op::SocVersion`.
    needs_string_type: bool = False  # Whether its headers use `AscendString` without declaring it.

    def soc_version(self, soc: str) -> str:
        return self.name_of_950 if soc == "ascend950" else soc.upper()


_BY_STYLE = {
    "ops-nn": Harness(True, "NN"),
    "ops-math": Harness(False, "Math"),
    "ops-cv": Harness(False, "Cv", True),
    "ops-transformer": Harness(False, "Transformer", True, False, "infer_shape_case_executor.h", _OLD_950, True),
}


def harness_home(root: Path) -> Path:
    return next((root / home for home in _HOMES if (root / home / "common/any_value.h").is_file()), root / _HOMES[0])


def harness_of(root: Path, style: str | None = None) -> Harness:
    """The named style, or what the tree's own test headers declare. ops-nn's, for a tree that has none."""
    if style:
        return _BY_STYLE[style]
    home, default = harness_home(root), _BY_STYLE["ops-nn"]
    platform, any_value, tiling = (
        read_source(home / name) or ""
        for name in ("op_api/stub/opdev/platform.h", "common/any_value.h", "common/tiling_context_faker.h")
    )
    namespace = re.search(r"namespace Ops\s*(?:\{\s*namespace |::)(\w+)", any_value, re.ASCII)
    other_header = _BY_STYLE["ops-transformer"].infershape_header
    constructors = _constructors(tiling)
    return Harness(
        "SocVersionManager" in platform if platform else default.scoped_product,
        namespace[1] if namespace else default.namespace,
        "socVersion" in constructors,
        "InstanceNum" in constructors or not constructors,
        other_header if (home / "common" / other_header).is_file() else default.infershape_header,
        _OLD_950 if _OLD_950 in platform and default.name_of_950 not in platform else default.name_of_950,
        bool(re.search(r"(?<!::)\bAscendString\(", any_value)),
    )


@lru_cache(maxsize=4)
def _constructors(header: str) -> str:
    return " ".join(re.findall(r"\bTilingContextPara\s*\(([^)]*)\)", header))
