// Calls the wrappers of ops/, each with a valid and an invalid call.
#include "standins.h"

#include "activation/log_softmax_grad/op_api/aclnn_log_softmax_backward.h"
#include "expect.h"

using Shapes = std::vector<gert::Shape>;

template <typename Context>
Context Make(const Shapes& inputs, const Shapes& outputs, size_t integersFrom)
{
    Context context;
    for (size_t i = 0; i < inputs.size(); ++i) {
        context.inputs.Add({{{inputs[i]}, {i < integersFrom ? ge::DT_BF16 : ge::DT_INT32}}});
    }
    for (const gert::Shape& shape : outputs) {
        context.outputs.Add({{{shape}, {ge::DT_BF16}}});
    }
    return context;
}

// The invalid call is the valid one with a dim added to its second input.
void Try(const char* type, Shapes inputs, const Shapes& outputs, int64_t firstDim, size_t integersFrom = 99)
{
    for (const ge::graphStatus expected : {ge::GRAPH_SUCCESS, ge::GRAPH_FAILED}) {
        auto tiling = Make<gert::TilingContext>(inputs, outputs, integersFrom);
        auto inference = Make<gert::InferShapeContext>(inputs, Shapes(outputs.size()), integersFrom);
        EXPECT(gert::OpImplRegisterV2::tilings.at(type)(&tiling) == expected);
        EXPECT(gert::OpImplRegisterV2::inferences.at(type)(&inference) == expected);
        EXPECT(expected == ge::GRAPH_FAILED || (tiling.blockDim == 1 && (*inference.GetOutputShape(0))[0] == firstDim));
        inputs[1].dims[inputs[1].rank++] = 2;
    }
}

int main()
{
    const gert::Shape grid{4, 3};
    const gert::Shape one{};
    Try("LogSoftmaxGrad", {grid, grid}, {grid}, 4);
    Try("SyncBatchNormBackwardReduce", {grid, grid, grid, grid}, {grid, grid}, 4);
    Try("ApplyFtrl", {grid, grid, grid, grid, one, {1}, one, one}, {grid}, 4);
    Try("SparseSegmentMean", {grid, {5}, {5}}, {{2, 3}}, -1, 1);

    aclTensor tensor{grid};
    uint64_t size = 1;
    aclOpExecutor* executor = nullptr;
    EXPECT(aclnnLogSoftmaxBackwardGetWorkspaceSize(&tensor, &tensor, -2, &tensor, &size, &executor) == 0 && size == 0);
    EXPECT(aclnnLogSoftmaxBackwardGetWorkspaceSize(&tensor, &tensor, 2, &tensor, &size, &executor) == 161002);
    EXPECT(aclnnLogSoftmaxBackwardGetWorkspaceSize(&tensor, nullptr, 2, &tensor, &size, &executor) == 161001);
    return failures;
}
