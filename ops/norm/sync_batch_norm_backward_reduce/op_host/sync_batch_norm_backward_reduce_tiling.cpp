// Tiling for SyncBatchNormBackwardReduce. This tree has no kernels, so after the check there is no work to divide.
#include "register/op_impl_registry.h"

#include "sync_batch_norm_backward_reduce_check.h"

namespace optiling {
static ge::graphStatus TilingSyncBatchNormBackwardReduce(gert::TilingContext* context)
{
    if (opspec::CheckSyncBatchNormBackwardReduce(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(SyncBatchNormBackwardReduce).Tiling(TilingSyncBatchNormBackwardReduce);
} // namespace optiling
