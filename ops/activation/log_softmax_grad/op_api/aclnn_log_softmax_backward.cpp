// The first phase of aclnnLogSoftmaxBackward. This tree has no kernels, so after the check there is nothing to plan.
#include "aclnn_log_softmax_backward.h"

#include "aclnn_log_softmax_backward_check.h"

aclnnStatus aclnnLogSoftmaxBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* output, int64_t dim,
                                                    aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor)
{
    if (workspaceSize == nullptr || executor == nullptr) {
        return ACLNN_ERR_PARAM_NULLPTR;
    }
    const aclnnStatus status = opspec::CheckAclnnLogSoftmaxBackward(gradOutput, output, dim, out);
    if (status != ACLNN_SUCCESS) {
        return status;
    }
    *workspaceSize = 0;
    *executor = nullptr;
    return ACLNN_SUCCESS;
}
