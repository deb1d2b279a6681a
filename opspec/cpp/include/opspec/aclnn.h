// The adapter for aclnn APIs: views of aclTensor and its kin, the current product, and the log.
#ifndef OPSPEC_ACLNN_H_
#define OPSPEC_ACLNN_H_

#include <string>

#include "aclnn/aclnn_base.h"
#include "opdev/common_types.h"
#include "opdev/op_log.h"
#include "opdev/platform.h"

#include "check.h"
#include "chips.h"

namespace opspec::aclnn {

// Every accessor of aclTensor is a call into a library, so a view reads these only if its rules need them.
enum Facts : unsigned { FORMAT = 1, STRIDES = 2, STORAGE_SHAPE = 4 };

template <unsigned FACTS = 0>
inline Tensor View(const aclTensor* tensor)
{
    if (tensor == nullptr) {
        return Tensor();
    }
    const op::Shape& shape = tensor->GetViewShape();
    const auto dtype = static_cast<DtypeId>(tensor->GetDataType());
    Tensor view{true, IntList(&shape[0], shape.GetDimNum()), dtype, Format(), Truth()};
    if constexpr ((FACTS & (FORMAT | STRIDES)) != 0) {
        view.format = PrimaryFormat(static_cast<int32_t>(tensor->GetStorageFormat()));
    }
    if constexpr ((FACTS & STRIDES) != 0) {
        const auto& strides = tensor->GetViewStrides();
        view.strides = IntList(strides.data(), strides.size());
        view.contiguous = IsContiguous(view, view.strides);
    }
    if constexpr ((FACTS & STORAGE_SHAPE) != 0) {
        const op::Shape& stored = tensor->GetStorageShape();
        view.storageShape = IntList(&stored[0], stored.GetDimNum(), 0);
    }
    return view;
}

inline Scalar View(const aclScalar* scalar)
{
    if (scalar == nullptr) {
        return Scalar();
    }
    const auto dtype = static_cast<DtypeId>(scalar->GetDataType());
    if (!detail::IsReal(dtype)) {
        return Scalar{true, dtype, Float()};
    }
    return Scalar{true, dtype, dtype == DT_FLOAT ? Float(scalar->ToFloat()) : Float(scalar->ToDouble())};
}

inline Arg<Truth> View(bool value) { return Truth(value); }
inline Arg<Int> View(int64_t value) { return Int(value); }
inline Arg<Int> View(uint64_t value) { return Int::FromUnsigned(value); }
inline Arg<Float> View(float value) { return Float(value); }
inline Arg<Float> View(double value) { return Float(value); }
inline Arg<String> View(const char* text) { return text == nullptr ? Arg<String>() : String(text); }
inline Arg<Format> View(aclFormat format) { return PrimaryFormat(static_cast<int32_t>(format)); }

inline Arg<Dtype> View(aclDataType dtype)
{
    return Dtype(dtype == ACL_DT_UNDEFINED ? DT_UNDEFINED : static_cast<DtypeId>(dtype));
}

inline Arg<IntList> View(const aclIntArray* array)
{
    return array == nullptr ? Arg<IntList>() : IntList(array->GetData(), array->Size());
}

// A list that holds a null pointer counts as null itself.
template <typename Item, typename Stored, Item (*CONVERT)(Stored), typename Array>
Arg<List<Item>> ViewItems(const Array* array)
{
    if (array == nullptr) {
        return Arg<List<Item>>();
    }
    const Stored* items = array->GetData();
    const size_t count = array->Size();
    if constexpr (std::is_pointer_v<Stored>) {
        for (size_t i = 0; i < count; ++i) {
            if (items[i] == nullptr) {
                return Arg<List<Item>>();
            }
        }
    }
    return List<Item>(items, count,
                      [](const void* source, size_t i) { return CONVERT(static_cast<const Stored*>(source)[i]); });
}

template <typename Item, typename Stored>
Item Construct(Stored stored)
{
    return Item(stored);
}

template <unsigned FACTS = 0>
Arg<TensorList> View(const aclTensorList* list)
{
    return ViewItems<Tensor, const aclTensor*, View<FACTS>>(list);
}

inline Arg<ScalarList> View(const aclScalarList* list) { return ViewItems<Scalar, const aclScalar*, View>(list); }
inline Arg<FloatList> View(const aclFloatArray* array) { return ViewItems<Float, float, Construct>(array); }
inline Arg<BoolList> View(const aclBoolArray* array) { return ViewItems<Truth, bool, Construct>(array); }

// A parameter of any other type, of which only its presence can be known.
struct Other {
    bool present;

    template <typename T>
    Other(T* pointer) : present(pointer != nullptr) {}
    template <typename T>
    Other(const T&) : present(!std::is_null_pointer_v<T>) {}

    template <typename Argument>
    Argument As() const
    {
        Argument view;
        view.present = present;
        return view;
    }
};

// By name, never by number: the operator repositories' unit tests number these differently, and some lack a few.
#define OPSPEC_IS(NAME, id)                                                  \
    template <typename Soc>                                                  \
    constexpr auto Is##NAME(Soc soc, int) -> decltype(soc == Soc::NAME)      \
    {                                                                        \
        return soc == Soc::NAME;                                             \
    }                                                                        \
    template <typename Soc>                                                  \
    constexpr bool Is##NAME(Soc, long)                                       \
    {                                                                        \
        return false;                                                        \
    }
OPSPEC_FOR_EACH_PRODUCT(OPSPEC_IS)
OPSPEC_IS(ASCEND910_95, "an older name of ASCEND950")
#undef OPSPEC_IS

inline Product CurrentProduct()
{
    const op::SocVersion soc = op::GetCurrentPlatformInfo().GetSocVersion();
#define OPSPEC_CASE(NAME, id) \
    if (Is##NAME(soc, 0)) {   \
        return Product::NAME; \
    }
    OPSPEC_FOR_EACH_PRODUCT(OPSPEC_CASE)
#undef OPSPEC_CASE
    return IsASCEND910_95(soc, 0) ? Product::ASCEND950 : Product::UNKNOWN;
}

// Also the parts of a series, and the chips that not every op::SocVersion has.
inline Product CurrentChip()
{
    const Product product = CurrentProduct();
    if (!HasChips(product)) {
        return product;
    }
    const std::string& name = op::GetCurrentPlatformInfo().GetSocLongVersion();
    // The unit tests of ops-math and ops-cv return a reference to a temporary here, which GCC makes a null one.
    const std::string* const volatile address = &name;
    return address == nullptr ? product : ChipNamed(address->c_str(), product);
}

inline void Log(const Reporter& reporter, const Violation& violation)
{
    const char* api = static_cast<const char*>(reporter.context);
    if (reporter.onFailure == OnFailure::LOG_ONLY) {
        OP_LOGW("%s: %s [opspec %s, not enforced]", api, violation.message, violation.rule);
    } else {
        OP_LOGE(violation.status, "%s: %s [opspec %s]", api, violation.message, violation.rule);
    }
}

inline Reporter LogAs(const char* api, OnFailure onFailure) { return Reporter{Log, api, onFailure}; }

} // namespace opspec::aclnn

#endif // OPSPEC_ACLNN_H_
