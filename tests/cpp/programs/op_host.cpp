#include "demo_check.h"
#include "expect.h"

// Inputs: x, bias (optional), parts (dynamic), scale. Outputs: pieces (dynamic), y.
template <typename Context>
struct Node : Context {
    int64_t axis = 1;
    float epsilon = 1e-6F;
    bool keep = true;
    char mode[8] = "mean";
    gert::TypedContinuousVector<int64_t> sizes{{1, 2}};
    gert::TypedContinuousVector<float> scales{{0.1F}};
    gert::TypedContinuousVector<bool> mask{{true}};
    int64_t dtype = ge::DT_FLOAT16;

    Node()
    {
        this->inputs.Add({{{{2, 3}}}});
        this->inputs.Add({});
        this->inputs.Add({{{{5}}}, {{{6}}}});
        this->inputs.Add({{{{1}}}});
        this->outputs.Add({{{{7}}}, {{{8}}}});
        this->outputs.Add({{{{2, 3}}}});
        this->attrs.values = {&axis, &epsilon, &keep, mode, &sizes, &scales, &mask, &dtype};
    }
    gert::Shape& In(size_t n) { return this->inputs.instances[n].shape.origin; }
    gert::Shape& Out(size_t n) { return this->outputs.instances[n].shape.origin; }
    gert::CompileTimeTensorDesc& X() { return this->inputs.instances[0].desc; }
};

#define AFTER(Context, change, passes, text)                                                   \
    do {                                                                                       \
        Node<gert::Context> n;                                                                 \
        change;                                                                                \
        standins::log[0] = '\0';                                                               \
        EXPECT(opspec::CheckDemo(&n) == (passes ? 0 : ge::GRAPH_FAILED) && LOGGED(text));      \
    } while (false)

int main()
{
    fe::PlatFormInfos a2{"Ascend910B"}, a3{"Ascend910_93"}, edge{"Ascend310B"}, future{"Ascend999"};
    Node<gert::TilingContext> valid;
    valid.platform = &a2;
    EXPECT(opspec::CheckDemo(&valid) == 0);
    const int before = allocations;
    EXPECT(opspec::CheckDemo(&valid) == 0 && allocations == before);
    EXPECT(opspec::CheckDemo(static_cast<gert::TilingContext*>(nullptr)) == ge::GRAPH_FAILED);

    AFTER(TilingContext, n.inputs.anchors[0].count = 0, false, "E node: x must not be null");
    AFTER(TilingContext, (n.inputs.anchors[1] = {1, 1}), false, "shape(bias) = [5]");
    AFTER(TilingContext, n.In(2) = {}, false, "rank(parts[i]) = 0, i = 1");
    AFTER(TilingContext, n.In(3) = {2}, false, "shape(gain) = [2]");
    AFTER(TilingContext, n.outputs.anchors[0].count = 1, false, "len(pieces) = 1");
    AFTER(TilingContext, (n.Out(2) = {2, 4}), false, "shape(y) = [2, 4], shape(x) = [2, 3]");
    AFTER(TilingContext, (n.Out(2) = {2, -1}), true, "");
    AFTER(TilingContext, (n.Out(2) = {9, -1}), false, "[9, unknown]");
    AFTER(TilingContext, n.In(0) = {-2}, true, "");
    AFTER(TilingContext, n.X().format = ge::FORMAT_FRACTAL_NZ, false, "FRACTAL_NZ");
    AFTER(TilingContext, (n.inputs.instances[0].shape.storage = {1, 1, 16, 16}), false, "[1, 1, 16, 16]");
    AFTER(TilingContext, n.axis = 2, false, "axis = 2");
    AFTER(TilingContext, n.epsilon = 9e-7F, false, "9e-07");
    AFTER(TilingContext, n.keep = false, false, "keep");
    AFTER(TilingContext, n.mode[0] = 'b', false, "\"bean\"");
    AFTER(TilingContext, n.sizes.items.pop_back(), false, "sizes");
    AFTER(TilingContext, n.scales.items[0] = 1, false, "scales = [1]");
    AFTER(TilingContext, n.mask.items[0] = false, false, "mask");
    AFTER(TilingContext, n.dtype = ge::DT_INT32, false, "int32");
    AFTER(TilingContext, n.dtype = -1, true, "");
    AFTER(TilingContext, n.attrs.values.clear(), true, "");

    AFTER(TilingContext, n.platform = &a3, false, "rank of x must be 1");
    AFTER(TilingContext, n.platform = &edge, false, "got ascend310b");
    AFTER(TilingContext, n.platform = &future, true, "");

    AFTER(InferShapeContext, (n.inputs.instances[0].shape.storage = {1, 1, 16, 16}), true, "");
    AFTER(InferShapeContext, n.Out(2) = {}, true, "");
    AFTER(InferShapeContext, n.X().format = ge::FORMAT_FRACTAL_NZ, true, "");
    AFTER(InferShapeContext, n.X().dtype = ge::DT_UNDEFINED, true, "");
    AFTER(InferShapeContext, n.X().dtype = ge::DT_INT32, false, "got int32");
    AFTER(InferShapeContext, n.In(0) = {-1}, false, "rank(x) = 1");

    valid.axis = 5;
    EXPECT(opspec::CheckDemo(&valid, opspec::OnFailure::LOG_ONLY) == 0 && LOGGED("W node: axis"));
    return failures;
}
