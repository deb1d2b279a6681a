// The definition of LogSoftmaxGrad. opspec takes parameter positions from it, and compares README.md with it.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {
class LogSoftmaxGrad : public OpDef {
public:
    explicit LogSoftmaxGrad(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
        const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);

        this->Input("grad").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Attr("axis").AttrType(OPTIONAL).ListInt({-1});
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(LogSoftmaxGrad);
} // namespace ops
