// Tiling for LogSoftmaxGrad. This tree has no kernels, so after the check there is no work to divide.
#include "register/op_impl_registry.h"

#include "log_softmax_grad_check.h"

namespace optiling {
static ge::graphStatus TilingLogSoftmaxGrad(gert::TilingContext* context)
{
    if (opspec::CheckLogSoftmaxGrad(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(LogSoftmaxGrad).Tiling(TilingLogSoftmaxGrad);
} // namespace optiling
