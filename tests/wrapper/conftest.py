import pytest

from opspec.spec.call import Tensor
from opspec.wrapper.engine import Wrappers

SIGNATURE = "const aclTensor* x, int64_t dim, aclTensor* out"


def source(body, before="", signature=SIGNATURE):
    """The wrapper's body begins on line 4, after as many lines as `before` has breaks."""
    return f"""#include "aclnn_kernels/common/op_error_check.h"
using namespace op; {before}
aclnnStatus aclnnDemoGetWorkspaceSize({signature}, uint64_t* workspaceSize, aclOpExecutor** executor) {{
{body}
return ACLNN_SUCCESS; }}
"""


@pytest.fixture
def tensor():
    return lambda *shape, dtype="float32", **more: Tensor(shape, dtype, **more)


@pytest.fixture
def wrapper(tmp_path):
    """Write a tree with one wrapper and some other files, and find the wrapper."""

    def write(*parts, files=None, **named):
        for name, text in {"math/demo/op_api/aclnn_demo.cpp": source(*parts, **named), **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return Wrappers(tmp_path).find(tmp_path / "math/demo/docs/aclnnDemo.md", "aclnnDemo")

    return write
