// The definition of SyncBatchNormBackwardReduce. opspec takes parameter positions from it, and compares README.md with it.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {
class SyncBatchNormBackwardReduce : public OpDef {
public:
    explicit SyncBatchNormBackwardReduce(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
        const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);

        this->Input("sum_dy").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("sum_dy_dx_pad").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("mean").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("invert_std").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Output("sum_dy_xmu").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(SyncBatchNormBackwardReduce);
} // namespace ops
