"""CANN's host API, as far as wrappers use it. Code that uses `CANN` must run in a `HostRun`."""

from opspec.sources.cann import enums, executor, functions, kernels, logs, shapes
from opspec.sources.language.library import Library
from opspec.sources.stdlib import STANDARD, containers

CANN = STANDARD | Library(
    names=enums.NAMES | shapes.NAMES | executor.NAMES | functions.NAMES | kernels.NAMES | logs.NAMES,
    templates={"FVector": containers.sequence("FVector")},
    namespaces=frozenset({"op", "ge", "gert", "Ops", "Base"}),
    hooks=(logs.hook, kernels.hook),
    macros=logs.MACROS + kernels.MACROS,
    fixed_macros=logs.FIXED,
    own_headers=("opdev/", "aclnn/", "acl/", "graph/", "exe_graph/", "platform/", "runtime/", "log/log.h", "securec.h"),
    spare_headers={logs.CHECKS_HEADER: logs.SPARE_CHECKS},
)
