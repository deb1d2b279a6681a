// Shape inference for SyncBatchNormBackwardReduce.
#include "register/op_impl_registry.h"

#include "sync_batch_norm_backward_reduce_check.h"

namespace ops {
static ge::graphStatus InferShapeSyncBatchNormBackwardReduce(gert::InferShapeContext* context)
{
    if (opspec::CheckSyncBatchNormBackwardReduce(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    const gert::Shape& sumDy = *context->GetRequiredInputShape(0);
    *context->GetOutputShape(0) = sumDy;
    *context->GetOutputShape(1) = sumDy;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(SyncBatchNormBackwardReduce).InferShape(InferShapeSyncBatchNormBackwardReduce);
} // namespace ops
