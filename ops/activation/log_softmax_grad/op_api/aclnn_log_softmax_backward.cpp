// The first phase of aclnnLogSoftmaxBackward. This tree has no kernels, so after the checks there is nothing to plan.
// It has a hand-written check, which opspec reads, and the build puts the generated one in front of it.
#include "aclnn_log_softmax_backward.h"

#include "opdev/common_types.h"
#include "opdev/op_log.h"
#include "opdev/platform.h"
#ifdef USE_GENERATED_CHECKS
#include "aclnn_log_softmax_backward_check.h"
#endif

namespace {
constexpr size_t MAX_RANK = 8;

bool TakesDtype(op::DataType dtype)
{
    const op::SocVersion soc = op::GetCurrentPlatformInfo().GetSocVersion();
    const bool hasBf16 = soc != op::SocVersion::ASCEND910 && soc != op::SocVersion::ASCEND310P;
    return dtype == op::DataType::DT_FLOAT || dtype == op::DataType::DT_FLOAT16 ||
           (hasBf16 && dtype == op::DataType::DT_BF16);
}

bool CheckTensor(const aclTensor* tensor, const char* name, const op::Shape& shape)
{
    if (!TakesDtype(tensor->GetDataType())) {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "The dtype of %s is not supported on this product.", name);
        return false;
    }
    if (tensor->GetViewShape() != shape) {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "%s must have the shape of gradOutput.", name);
        return false;
    }
    return true;
}

aclnnStatus CheckParams(const aclTensor* gradOutput, const aclTensor* output, int64_t dim, const aclTensor* out)
{
    if (gradOutput == nullptr || output == nullptr || out == nullptr) {
        OP_LOGE(ACLNN_ERR_PARAM_NULLPTR, "%s must not be null.", "gradOutput, output and out");
        return ACLNN_ERR_PARAM_NULLPTR;
    }
    const op::Shape& shape = gradOutput->GetViewShape();
    if (!CheckTensor(gradOutput, "gradOutput", shape) || !CheckTensor(output, "output", shape) ||
        !CheckTensor(out, "out", shape)) {
        return ACLNN_ERR_PARAM_INVALID;
    }
    if (output->GetDataType() != gradOutput->GetDataType()) {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "%s must have the dtype of gradOutput.", "output");
        return ACLNN_ERR_PARAM_INVALID;
    }
    if (shape.GetDimNum() < 1 || shape.GetDimNum() > MAX_RANK) {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "The rank must be from 1 to %zu, not %zu.", MAX_RANK, shape.GetDimNum());
        return ACLNN_ERR_PARAM_INVALID;
    }
    const auto rank = static_cast<int64_t>(shape.GetDimNum());
    if (dim < -rank || dim >= rank) {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "dim must be in [%ld, %ld], not %ld.", -rank, rank - 1, dim);
        return ACLNN_ERR_PARAM_INVALID;
    }
    return ACLNN_SUCCESS;
}
} // namespace

aclnnStatus aclnnLogSoftmaxBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* output, int64_t dim,
                                                    aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor)
{
    if (workspaceSize == nullptr || executor == nullptr) {
        return ACLNN_ERR_PARAM_NULLPTR;
    }
#ifdef USE_GENERATED_CHECKS
    const aclnnStatus generated = opspec::CheckAclnnLogSoftmaxBackward(gradOutput, output, dim, out);
    if (generated != ACLNN_SUCCESS) {
        return generated;
    }
#endif
    const aclnnStatus status = CheckParams(gradOutput, output, dim, out);
    if (status != ACLNN_SUCCESS) {
        return status;
    }
    *workspaceSize = 0;
    *executor = nullptr;
    return ACLNN_SUCCESS;
}
