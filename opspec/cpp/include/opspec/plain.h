// The adapter for plain structs, with which generated checks run where there is no CANN.
// A view is valid for as long as what it was made from.
#ifndef OPSPEC_PLAIN_H_
#define OPSPEC_PLAIN_H_

#include <cstdio>
#include <vector>

#include "check.h"

namespace opspec::plain {

struct TensorDesc {
    std::vector<int64_t> shape; // a negative dim is unknown
    Dtype dtype;
    Format format = FORMAT_ND;
    std::vector<int64_t> strides = {}; // none: contiguous
    std::vector<int64_t> storageShape = {}; // none: unknown
};

inline Arg<IntList> View(const std::vector<int64_t>& items) { return IntList(items.data(), items.size()); }

inline Tensor View(const TensorDesc& desc)
{
    Tensor view{true, IntList(desc.shape.data(), desc.shape.size(), 0), desc.dtype, desc.format, Truth(true)};
    if (!desc.strides.empty()) {
        view.strides = View(desc.strides);
        view.contiguous = IsContiguous(view, view.strides);
    }
    if (!desc.storageShape.empty()) {
        view.storageShape = IntList(desc.storageShape.data(), desc.storageShape.size(), 0);
    }
    return view;
}

inline Arg<TensorList> View(const std::vector<TensorDesc>& descs)
{
    return TensorList(descs.data(), descs.size(),
                      [](const void* source, size_t i) { return View(static_cast<const TensorDesc*>(source)[i]); });
}

// A list of Tensor, Scalar, Float or Truth.
template <typename Item>
Arg<List<Item>> View(const std::vector<Item>& items)
{
    return List<Item>(items.data(), items.size(),
                      [](const void* source, size_t i) { return static_cast<const Item*>(source)[i]; });
}

inline Reporter LogToStderr(OnFailure onFailure = OnFailure::REJECT)
{
    const auto log = [](const Reporter&, const Violation& violation) {
        (void)std::fprintf(stderr, "%s [opspec %s]\n", violation.message, violation.rule);
    };
    return Reporter{log, nullptr, onFailure};
}

} // namespace opspec::plain

#endif // OPSPEC_PLAIN_H_
