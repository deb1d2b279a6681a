// Stand-ins for as much of CANN as generated checks and the wrappers in ops/ use, so that they build and run anywhere.
// Names and signatures are CANN's. The data members are public, so that a test can fill them in.
// The other files in this folder only put this one at CANN's include paths, and define the two OP_LOGE macros.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace standins {
inline char log[2048]; // the last line logged
} // namespace standins

#define STANDINS_LOG(format, ...) (void)std::snprintf(standins::log, sizeof(standins::log), format, __VA_ARGS__)

namespace ge {
using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
enum DataType : int32_t { DT_FLOAT, DT_FLOAT16, DT_INT32 = 3, DT_COMPLEX64 = 16, DT_BF16 = 27, DT_UNDEFINED = 28 };
enum Format : int32_t { FORMAT_NCHW = 0, FORMAT_ND = 2, FORMAT_FRACTAL_NZ = 29 };
} // namespace ge

namespace fe {
struct PlatFormInfos {
    std::string shortName;
    std::string longName = "";

    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value)
    {
        value = key == "SoC_version" ? longName : shortName;
        return label == "version" && (key == "Short_SoC_version" || key == "SoC_version");
    }
};
} // namespace fe

namespace gert {
struct Shape {
    size_t rank = 0;
    int64_t dims[25] = {};

    Shape(std::initializer_list<int64_t> given = {})
    {
        for (const int64_t dim : given) {
            dims[rank++] = dim;
        }
    }
    size_t GetDimNum() const { return rank; }
    const int64_t& operator[](size_t i) const { return dims[i]; }
    bool operator!=(const Shape& other) const
    {
        return !std::equal(dims, dims + rank, other.dims, other.dims + other.rank);
    }
    void SetDim(size_t i, int64_t dim) { dims[i] = dim; }
};

struct StorageShape {
    Shape origin;
    Shape storage = origin;

    const Shape& GetOriginShape() const { return origin; }
    const Shape& GetStorageShape() const { return storage; }
};

struct CompileTimeTensorDesc {
    ge::DataType dtype = ge::DT_FLOAT;
    ge::Format format = ge::FORMAT_ND;

    ge::DataType GetDataType() const { return dtype; }
    ge::Format GetStorageFormat() const { return format; }
};

struct AnchorInstanceInfo {
    size_t start;
    size_t count;

    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
};

template <typename T>
struct TypedContinuousVector {
    std::vector<T> items;

    const T* GetData() const { return items.data(); }
    size_t GetSize() const { return items.size(); }
};

template <>
struct TypedContinuousVector<bool> {
    bool items[4];

    const bool* GetData() const { return items; }
    size_t GetSize() const { return 4; }
};

struct RuntimeAttrs {
    std::vector<const void*> values;

    size_t GetAttrNum() const { return values.size(); }
    template <typename T>
    const T* GetAttrPointer(size_t i) const
    {
        return static_cast<const T*>(values.at(i));
    }
};

struct ExtendedKernelContext {
    struct Instance {
        StorageShape shape;
        CompileTimeTensorDesc desc = {};
    };

    // Inputs or outputs: their instances in one row, and where those of each position in the definition lie.
    struct Side {
        std::vector<Instance> instances;
        std::vector<AnchorInstanceInfo> anchors;

        void Add(std::vector<Instance> given)
        {
            anchors.push_back({instances.size(), given.size()});
            instances.insert(instances.end(), given.begin(), given.end());
        }
        const AnchorInstanceInfo* Anchor(size_t i) const { return i < anchors.size() ? &anchors[i] : nullptr; }
        const Instance* At(size_t n) const { return n < instances.size() ? &instances[n] : nullptr; }
        const Instance* At(size_t i, size_t k) const
        {
            return Anchor(i) != nullptr && k < anchors[i].count ? At(anchors[i].start + k) : nullptr;
        }
    };

    Side inputs;
    Side outputs;
    RuntimeAttrs attrs;

    static const CompileTimeTensorDesc* Desc(const Instance* found) { return found ? &found->desc : nullptr; }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t i) const { return Desc(inputs.At(i, 0)); }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t i) const { return Desc(inputs.At(i, 0)); }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t i, size_t k) const { return Desc(inputs.At(i, k)); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t n) const { return Desc(outputs.At(n)); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t i) const { return inputs.Anchor(i); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t i) const { return outputs.Anchor(i); }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }
    const char* GetNodeName() const { return "node"; }
};

struct TilingContext : ExtendedKernelContext {
    fe::PlatFormInfos* platform = nullptr;
    uint32_t blockDim = 0;

    static const StorageShape* Of(const Instance* found) { return found ? &found->shape : nullptr; }
    const StorageShape* GetRequiredInputShape(size_t i) const { return Of(inputs.At(i, 0)); }
    const StorageShape* GetOptionalInputShape(size_t i) const { return Of(inputs.At(i, 0)); }
    const StorageShape* GetDynamicInputShape(size_t i, size_t k) const { return Of(inputs.At(i, k)); }
    const StorageShape* GetOutputShape(size_t n) const { return Of(outputs.At(n)); }
    fe::PlatFormInfos* GetPlatformInfo() const { return platform; }
    ge::graphStatus SetBlockDim(uint32_t count)
    {
        blockDim = count;
        return ge::GRAPH_SUCCESS;
    }
};

struct InferShapeContext : ExtendedKernelContext {
    static const Shape* Of(const Instance* found) { return found ? &found->shape.origin : nullptr; }
    const Shape* GetRequiredInputShape(size_t i) const { return Of(inputs.At(i, 0)); }
    const Shape* GetOptionalInputShape(size_t i) const { return Of(inputs.At(i, 0)); }
    const Shape* GetDynamicInputShape(size_t i, size_t k) const { return Of(inputs.At(i, k)); }
    Shape* GetOutputShape(size_t n) { return const_cast<Shape*>(Of(outputs.At(n))); }
};

struct OpImplRegisterV2 {
    inline static std::map<std::string, ge::graphStatus (*)(TilingContext*)> tilings;
    inline static std::map<std::string, ge::graphStatus (*)(InferShapeContext*)> inferences;
    const char* opType;

    OpImplRegisterV2 Tiling(ge::graphStatus (*function)(TilingContext*))
    {
        tilings[opType] = function;
        return *this;
    }
    OpImplRegisterV2 InferShape(ge::graphStatus (*function)(InferShapeContext*))
    {
        inferences[opType] = function;
        return *this;
    }
};
} // namespace gert

#define IMPL_OP_OPTILING(type) gert::OpImplRegisterV2 g_tiling##type = gert::OpImplRegisterV2{#type}
#define IMPL_OP_INFERSHAPE(type) gert::OpImplRegisterV2 g_inferShape##type = gert::OpImplRegisterV2{#type}

namespace op {
using DataType = ge::DataType;
using Shape = gert::Shape;

// In an order of their own, as in the unit tests of the operator repositories.
enum class SocVersion {
    ASCEND310B, ASCEND310P, ASCEND910, ASCEND910B, ASCEND910_93, ASCEND950, KIRIN9030, KIRINX90, RESERVED_VERSION,
};

struct PlatformInfo {
    SocVersion soc = SocVersion::ASCEND910B;
    std::string longName;

    SocVersion GetSocVersion() const { return soc; }
    const std::string& GetSocLongVersion() const { return longName; }
};

inline PlatformInfo platform;
inline const PlatformInfo& GetCurrentPlatformInfo() { return platform; }
} // namespace op

using aclnnStatus = int32_t;
using aclrtStream = void*;
struct aclOpExecutor;
enum aclDataType : int32_t { ACL_DT_UNDEFINED = -1, ACL_FLOAT = 0, ACL_INT32 = 3 };
enum aclFormat : int32_t { ACL_FORMAT_UNDEFINED = -1, ACL_FORMAT_ND = 2 };

#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002

struct aclTensor {
    op::Shape shape;
    ge::DataType dtype = ge::DT_FLOAT;
    ge::Format format = ge::FORMAT_ND;
    std::vector<int64_t> strides = {};
    op::Shape storage = shape;

    const op::Shape& GetViewShape() const { return shape; }
    const op::Shape& GetStorageShape() const { return storage; }
    ge::DataType GetDataType() const { return dtype; }
    ge::Format GetStorageFormat() const { return format; }
    const std::vector<int64_t>& GetViewStrides() const { return strides; }
};

struct aclScalar {
    double value;
    ge::DataType dtype = ge::DT_FLOAT;

    ge::DataType GetDataType() const { return dtype; }
    float ToFloat() const { return static_cast<float>(value); }
    double ToDouble() const { return value; }
};

template <typename T>
struct aclArray : gert::TypedContinuousVector<T> {
    uint64_t Size() const { return this->GetSize(); }
};

struct aclIntArray : aclArray<int64_t> {};
struct aclFloatArray : aclArray<float> {};
struct aclBoolArray : aclArray<bool> {};
struct aclTensorList : aclArray<const aclTensor*> {};
struct aclScalarList : aclArray<const aclScalar*> {};
