// The definition of SparseSegmentMean. opspec takes parameter positions from it, and compares README.md with it.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {
class SparseSegmentMean : public OpDef {
public:
    explicit SparseSegmentMean(const char* name) : OpDef(name)
    {
        // One column for each combination of the three inputs' dtypes.
        std::vector<ge::DataType> dtypes, indexTypes, segmentTypes;
        for (auto dtype : {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16}) {
            for (auto indexType : {ge::DT_INT32, ge::DT_INT64}) {
                for (auto segmentType : {ge::DT_INT32, ge::DT_INT64}) {
                    dtypes.push_back(dtype);
                    indexTypes.push_back(indexType);
                    segmentTypes.push_back(segmentType);
                }
            }
        }
        const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);

        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->Input("indices").ParamType(REQUIRED).DataType(indexTypes).Format(formats);
        this->Input("segment_ids").ParamType(REQUIRED).DataType(segmentTypes).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(SparseSegmentMean);
} // namespace ops
