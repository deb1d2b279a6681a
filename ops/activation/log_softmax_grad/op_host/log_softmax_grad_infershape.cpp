// Shape inference for LogSoftmaxGrad.
#include "register/op_impl_registry.h"

#include "log_softmax_grad_check.h"

namespace ops {
static ge::graphStatus InferShapeLogSoftmaxGrad(gert::InferShapeContext* context)
{
    if (opspec::CheckLogSoftmaxGrad(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    *context->GetOutputShape(0) = *context->GetRequiredInputShape(0);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(LogSoftmaxGrad).InferShape(InferShapeLogSoftmaxGrad);
} // namespace ops
