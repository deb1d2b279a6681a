#include <climits>

#include "aclnn_demo_check.h"
#include "expect.h"

struct Call {
    aclTensor x{{2, 3}, ge::DT_BF16, ge::FORMAT_ND, {3, 1}};
    aclTensor part{{4}};
    aclTensorList parts{{{{&part, &part}}}};
    aclScalar alpha{0.1};
    aclScalarList alphas{{{{&alpha}}}};
    aclIntArray dims{{{{0, -1}}}};
    aclFloatArray scales{{{{0.1F}}}};
    aclBoolArray mask{{{{true, false, false, false}}}};
    const aclTensor* self = &x;
    const aclTensor* bias = nullptr;
    int8_t cube = 1;
    uint64_t seed = 0;
    float p = 0.1F;
    const char* mode = "mean";
    aclDataType to = ACL_FLOAT;
    int64_t* count = &dims.items[0];

    aclnnStatus Check(opspec::OnFailure onFailure = opspec::OnFailure::REJECT) const
    {
        standins::log[0] = '\0';
        return opspec::CheckAclnnDemo(self, bias, &parts, &alpha, &alphas, &dims, &scales, &mask, cube, seed, p, true,
                                      mode, to, ACL_FORMAT_ND, count, onFailure);
    }
};

#define AFTER(change, status, text)                  \
    do {                                             \
        Call c;                                      \
        change;                                      \
        EXPECT(c.Check() == status && LOGGED(text)); \
    } while (false)

int main()
{
    const Call valid;
    const int before = allocations;
    EXPECT(valid.Check() == 0 && allocations == before && standins::log[0] == '\0');

    AFTER(c.self = nullptr, 161001, "E 161001 aclnnDemo: x must not be null [opspec present(x)]");
    AFTER(c.parts.items[1] = nullptr, 161001, "parts must not be null");
    AFTER(c.count = nullptr, 161001, "count must not be null");
    AFTER(c.x.shape = {-2}, 161002, "no dim of x may be negative; got [-2]");
    AFTER(c.part.shape = {-1}, 161002, "no dim of parts may be negative; got [float32 [-1], float32 [-1]]");
    AFTER(c.x.dtype = ge::DT_INT32, 161002, "must be float32 or bfloat16; got int32");
    AFTER(c.x.dtype = static_cast<ge::DataType>(77), 161002, "got 77");
    AFTER(c.x.format = static_cast<ge::Format>(0x1000000 | ge::FORMAT_FRACTAL_NZ), 161002, "FRACTAL_NZ");
    AFTER(c.x.strides[0] = 1, 161002, "contiguous(x)");
    AFTER((c.part.storage = {1, 1, 16, 16}), 161002, "[1, 1, 16, 16]");
    AFTER((c.x.shape = {2, 1}, c.x.strides = {1, 7}), 161002, "strides(x) = [1, 7]");
    AFTER(c.bias = &c.part, 161002, "shape(bias) = [4], shape(x) = [2, 3]");
    AFTER(c.part.format = ge::FORMAT_NCHW, 161002, "got format(parts[i]) = NCHW, i = 0");
    AFTER(c.alpha.value = 0.2, 161002, "0.2");
    AFTER((c.alpha = {9, ge::DT_COMPLEX64}), 0, "");
    AFTER(c.dims.items[0] = 1, 161002, "dims = [1, -1]");
    AFTER(c.scales.items[0] = 0.5F, 161002, "scales[i] = 0.5, i = 0");
    AFTER(c.mask.items[0] = false, 161002, "[false, false, false, false]");
    AFTER(c.cube = -1, 561002, "E 561002");
    AFTER(c.seed = ULLONG_MAX, 0, "");
    AFTER(c.p = 0.10001F, 161002, "0.10001");
    AFTER(c.mode = "%s%n", 161002, "got mode = \"%s%n\"");
    AFTER(c.to = ACL_DT_UNDEFINED, 161002, "undefined");

    op::platform.soc = op::SocVersion::ASCEND310P;
    AFTER((void)c, 161002, "must be float32; got bfloat16");
    op::platform.soc = op::SocVersion::ASCEND310B;
    AFTER((void)c, 161002, "the product must be ascend910b or ascend310p; got ascend310b");
    AFTER(c.self = nullptr, 161001, "x must not be null");
    op::platform.soc = op::SocVersion::RESERVED_VERSION;
    AFTER((void)c, 0, "");

    Call faulty;
    faulty.self = nullptr;
    faulty.mode = "max";
    EXPECT(faulty.Check(opspec::OnFailure::LOG_ONLY) == 0 && LOGGED("W aclnnDemo: if keep") && LOGGED("not enforced"));
    return failures;
}
