#include "aclnn_demo_check.h"
#include "expect.h"
#undef OP_LOGE // Each layer has its own.
#undef OP_LOGW
#include "opspec/op_host.h"

using opspec::Product;

static bool Accepts(op::SocVersion soc, const char* chip)
{
    op::platform = {soc, chip};
    return opspec::CheckAclnnDemo(1) == ACLNN_SUCCESS;
}

static Product InTiling(const char* shortName, const char* chip)
{
    fe::PlatFormInfos platform{shortName, chip};
    gert::TilingContext context;
    context.platform = &platform;
    return opspec::op_host::CurrentChip(&context);
}

int main()
{
    EXPECT(Accepts(op::SocVersion::ASCEND950, "Ascend950DT_9581"));
    EXPECT(Accepts(op::SocVersion::ASCEND950, "Ascend950"));
    EXPECT(!Accepts(op::SocVersion::ASCEND950, "Ascend950PR_9599"));
    EXPECT(!Accepts(op::SocVersion::RESERVED_VERSION, "Ascend960DT_968B7"));
    EXPECT(!Accepts(op::SocVersion::RESERVED_VERSION, "Ascend350_355e"));
    EXPECT(Accepts(op::SocVersion::RESERVED_VERSION, "Ascend970"));
    EXPECT(InTiling("Ascend950", "Ascend950PR_9599") == Product::ASCEND950PR);
    EXPECT(InTiling("Ascend950", "") == Product::ASCEND950);
    EXPECT(InTiling("Ascend960DT", "") == Product::ASCEND960DT);
    EXPECT(InTiling("Ascend910B", "Ascend910B4-1") == Product::ASCEND910B);
    return failures;
}
