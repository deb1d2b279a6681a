// The two phases of aclnnLogSoftmaxBackward. docs/aclnnLogSoftmaxBackward.md says what they accept.
#pragma once

#include <cstdint>

#include "aclnn/aclnn_base.h"

extern "C" {
// Checks the arguments and plans the computation.
aclnnStatus aclnnLogSoftmaxBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* output, int64_t dim,
                                                    aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);

// Runs the plan on a stream.
aclnnStatus aclnnLogSoftmaxBackward(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                    aclrtStream stream);
}
