// Shape inference for ApplyFtrl.
#include "register/op_impl_registry.h"

#include "apply_ftrl_check.h"

namespace ops {
static ge::graphStatus InferShapeApplyFtrl(gert::InferShapeContext* context)
{
    if (opspec::CheckApplyFtrl(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    *context->GetOutputShape(0) = *context->GetRequiredInputShape(0);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(ApplyFtrl).InferShape(InferShapeApplyFtrl);
} // namespace ops
