// Tiling for SparseSegmentMean. This tree has no kernels, so after the check there is no work to divide.
#include "register/op_impl_registry.h"

#include "sparse_segment_mean_check.h"

namespace optiling {
static ge::graphStatus TilingSparseSegmentMean(gert::TilingContext* context)
{
    if (opspec::CheckSparseSegmentMean(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(SparseSegmentMean).Tiling(TilingSparseSegmentMean);
} // namespace optiling
