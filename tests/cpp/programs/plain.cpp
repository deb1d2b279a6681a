#define OPSPEC_WITHOUT_CANN
#include "demo_check.h"
#include "opspec/plain.h"

int main()
{
    using namespace opspec;
    const plain::TensorDesc x{{2, 3}, DT_FLOAT, FORMAT_ND, {1, 2}};
    const std::vector<plain::TensorDesc> parts{{{-1}, DT_INT8}, {{}, DT_INT8}};
    const std::vector<int64_t> sizes{4};
    const std::vector<Float> scales{2.5};
    return CheckDemoRules(plain::LogToStderr(OnFailure::LOG_ONLY), Product::ASCEND910B, plain::View(x), Tensor(),
                          plain::View(parts), plain::View(sizes), plain::View(scales), Int(7));
}
