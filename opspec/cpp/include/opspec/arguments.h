// The arguments of a call as rules see them. Each adapter builds these views from its own types.
// A default-constructed argument is absent, and everything about it is unknown.
#ifndef OPSPEC_ARGUMENTS_H_
#define OPSPEC_ARGUMENTS_H_

#include "dtypes.h"
#include "lists.h"

namespace opspec {

struct Tensor {
    bool present = false;
    IntList shape;
    Dtype dtype;
    Format format;
    Truth contiguous;
    IntList strides = {}; // unknown if the call gives none
    IntList storageShape = {};

    Int Rank() const { return shape.Size(); }
    Int Numel() const { return ProductOf(shape); }
    FloatList Values() const { return FloatList(); } // they are on the device
};

struct Scalar {
    bool present = false;
    Dtype dtype;
    Float value;
};

// Any other argument. It can be present and yet unknown, as an integer beyond 64 bits is.
template <typename T>
struct Arg : T {
    bool present = false;

    Arg() = default;
    Arg(const T& given) : T(given), present(true) {}
};

// A value of a type that rules cannot look into.
struct Opaque {};

using TensorList = List<Tensor>;
using ScalarList = List<Scalar>;

template <typename Argument>
Truth IsPresent(const Argument& argument)
{
    return Truth(argument.present);
}

inline Truth HasNoNegativeDim(const Tensor& tensor)
{
    int64_t signs = 0;
    for (size_t i = 0; i < tensor.shape.size; ++i) {
        signs |= tensor.shape.data[i];
    }
    return Truth(signs >= 0);
}

inline Truth HasNoNegativeDim(const TensorList& tensors)
{
    return All(tensors, [](const Tensor& tensor) { return HasNoNegativeDim(tensor); });
}

// For a message. A list is shown whole.
inline IntList ShapeOf(const Tensor& tensor) { return tensor.shape; }
inline TensorList ShapeOf(const TensorList& tensors) { return tensors; }

// As the call gives them, or else row-major.
inline Dims StridesOf(const Tensor& tensor)
{
    if (tensor.strides.known) {
        return Concat(tensor.strides, Dims());
    }
    Dims strides;
    strides.known = tensor.shape.IsComplete();
    for (size_t i = 1; i <= tensor.shape.size && strides.known; ++i) {
        const Int stride = ProductOf(tensor.shape.Slice(Int::FromUnsigned(i)));
        strides.known = stride.known;
        strides.Append(stride);
    }
    return strides;
}

// Whether a tensor with these strides is row-major. Dims of 1 may have any stride.
inline Truth IsContiguous(const Tensor& tensor, const IntList& strides)
{
    const Truth isPrivate(tensor.format.known && detail::IsPrivateFormat(tensor.format.value));
    Truth rowMajor(true, strides.size == tensor.shape.size);
    Int expected = 1;
    for (size_t i = strides.size; i-- > 0 && rowMajor;) {
        // No stride can match a product that has overflowed.
        rowMajor = tensor.shape.At(i) == 1 || (Truth(expected.known) && strides.At(i) == expected);
        expected = expected * tensor.shape.At(i);
    }
    return isPrivate || Contains(tensor.shape, 0) || rowMajor;
}

} // namespace opspec

#endif // OPSPEC_ARGUMENTS_H_
