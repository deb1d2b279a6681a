// Tiling for ApplyFtrl. This tree has no kernels, so after the check there is no work to divide.
#include "register/op_impl_registry.h"

#include "apply_ftrl_check.h"

namespace optiling {
static ge::graphStatus TilingApplyFtrl(gert::TilingContext* context)
{
    if (opspec::CheckApplyFtrl(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(ApplyFtrl).Tiling(TilingApplyFtrl);
} // namespace optiling
