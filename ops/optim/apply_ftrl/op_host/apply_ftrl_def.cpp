// The definition of ApplyFtrl. opspec takes parameter positions from it, and compares README.md with it.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {
class ApplyFtrl : public OpDef {
public:
    explicit ApplyFtrl(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
        const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);

        this->Input("var").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("accum").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("linear").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("grad").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("lr").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("l1").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("l2").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("lr_power").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Output("var").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Attr("use_locking").AttrType(OPTIONAL).Bool(false);
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(ApplyFtrl);
} // namespace ops
