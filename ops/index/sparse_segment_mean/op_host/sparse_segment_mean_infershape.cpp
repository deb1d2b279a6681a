// Shape inference for SparseSegmentMean.
#include "register/op_impl_registry.h"

#include "sparse_segment_mean_check.h"

namespace ops {
static ge::graphStatus InferShapeSparseSegmentMean(gert::InferShapeContext* context)
{
    if (opspec::CheckSparseSegmentMean(context) != ge::GRAPH_SUCCESS) {
        return ge::GRAPH_FAILED;
    }
    gert::Shape& y = *context->GetOutputShape(0);
    y = *context->GetRequiredInputShape(0);
    constexpr int64_t UNKNOWN_RANK = -2;
    if (y[0] != UNKNOWN_RANK) {
        y.SetDim(0, -1); // the number of segments depends on the contents of segment_ids
    }
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(SparseSegmentMean).InferShape(InferShapeSparseSegmentMean);
} // namespace ops
