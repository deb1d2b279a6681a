// The adapter for graph-mode operators: views of what a tiling or shape-inference context holds.
#ifndef OPSPEC_OP_HOST_H_
#define OPSPEC_OP_HOST_H_

#include <strings.h>

#include <string>

#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "log/log.h"
#include "platform/platform_infos_def.h"

#include "check.h"
#include "chips.h"

namespace opspec::op_host {

// A negative dim is unknown, and the shape [-2] has an unknown rank.
inline IntList ViewShape(const gert::Shape& shape)
{
    constexpr int64_t UNKNOWN_RANK = -2;
    return shape.GetDimNum() == 1 && shape[0] == UNKNOWN_RANK ? IntList() : IntList(&shape[0], shape.GetDimNum(), 0);
}

// In tiling. Pages speak of the shape as the user gave it, and of the format in which the kernel gets it.
inline Tensor View(const gert::StorageShape* shape, const gert::CompileTimeTensorDesc* desc)
{
    if (shape == nullptr || desc == nullptr) {
        return Tensor();
    }
    Tensor view{true, ViewShape(shape->GetOriginShape()), static_cast<DtypeId>(desc->GetDataType()),
                PrimaryFormat(static_cast<int32_t>(desc->GetStorageFormat())), Truth(true)};
    view.storageShape = ViewShape(shape->GetStorageShape());
    return view;
}

// In shape inference, where formats have not been chosen and a dtype may not have been inferred yet.
inline Tensor View(const gert::Shape* shape, const gert::CompileTimeTensorDesc* desc)
{
    if (shape == nullptr) {
        return Tensor();
    }
    const DtypeId dtype = desc == nullptr ? DT_UNDEFINED : static_cast<DtypeId>(desc->GetDataType());
    return Tensor{true, ViewShape(*shape), Dtype(dtype, dtype != DT_UNDEFINED), Format(), Truth(true)};
}

// An argument that is there, but of which nothing is known.
template <typename Argument>
Argument Unknown()
{
    Argument view;
    view.present = true;
    return view;
}

// Each INDEX below is a position in the operator's definition.

template <size_t INDEX, typename Context>
Tensor RequiredInput(const Context* context)
{
    return View(context->GetRequiredInputShape(INDEX), context->GetRequiredInputDesc(INDEX));
}

template <size_t INDEX, typename Context>
Tensor OptionalInput(const Context* context)
{
    return View(context->GetOptionalInputShape(INDEX), context->GetOptionalInputDesc(INDEX));
}

template <size_t INDEX, typename Context>
Arg<TensorList> DynamicInput(const Context* context)
{
    const auto* instances = context->GetIrInputInstanceInfo(INDEX);
    if (instances == nullptr) {
        return Arg<TensorList>();
    }
    return TensorList(context, instances->GetInstanceNum(), [](const void* source, size_t i) {
        const auto* self = static_cast<const Context*>(source);
        return View(self->GetDynamicInputShape(INDEX, i), self->GetDynamicInputDesc(INDEX, i));
    });
}

// For a dynamic input that the page describes as one tensor.
template <size_t INDEX, typename Context>
Tensor FirstOfDynamicInput(const Context* context)
{
    return DynamicInput<INDEX>(context)[0];
}

// Outputs are numbered by instance, so a dynamic or absent one shifts those after it.
template <size_t INDEX>
Tensor OutputInstance(const gert::TilingContext* context, size_t instance)
{
    const auto* instances = context->GetIrOutputInstanceInfo(INDEX);
    if (instances != nullptr && instance >= instances->GetInstanceNum()) {
        return Tensor();
    }
    const size_t position = instances == nullptr ? INDEX : instances->GetInstanceStart() + instance;
    return View(context->GetOutputShape(position), context->GetOutputDesc(position));
}

template <size_t INDEX>
Tensor Output(const gert::TilingContext* context)
{
    return OutputInstance<INDEX>(context, 0);
}

template <size_t INDEX>
Arg<TensorList> DynamicOutput(const gert::TilingContext* context)
{
    const auto* instances = context->GetIrOutputInstanceInfo(INDEX);
    if (instances == nullptr) {
        return Unknown<Arg<TensorList>>();
    }
    return TensorList(context, instances->GetInstanceNum(), [](const void* source, size_t i) {
        return OutputInstance<INDEX>(static_cast<const gert::TilingContext*>(source), i);
    });
}

// Shape inference has yet to fill its outputs in.
template <size_t INDEX>
Tensor Output(const gert::InferShapeContext*)
{
    return Unknown<Tensor>();
}

template <size_t INDEX>
Arg<TensorList> DynamicOutput(const gert::InferShapeContext*)
{
    return Unknown<Arg<TensorList>>();
}

// The attribute as `View`, which is absent if the context has none at that position.
template <typename View, typename Stored, typename Convert>
Arg<View> Attr(const gert::ExtendedKernelContext* context, size_t index, Convert convert)
{
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const bool given = attrs != nullptr && index < attrs->GetAttrNum();
    const Stored* stored = given ? attrs->GetAttrPointer<Stored>(index) : nullptr;
    return stored == nullptr ? Arg<View>() : Arg<View>(View(convert(*stored)));
}

template <size_t INDEX>
Arg<Int> IntAttr(const gert::ExtendedKernelContext* context)
{
    return Attr<Int, int64_t>(context, INDEX, [](int64_t value) { return value; });
}

template <size_t INDEX>
Arg<Dtype> DtypeAttr(const gert::ExtendedKernelContext* context)
{
    // Many definitions use -1 for "as the input".
    return Attr<Dtype, int64_t>(context, INDEX, [](int64_t value) {
        return value >= 0 && value <= INT32_MAX ? Dtype(static_cast<DtypeId>(value)) : Dtype();
    });
}

template <size_t INDEX>
Arg<Float> FloatAttr(const gert::ExtendedKernelContext* context)
{
    return Attr<Float, float>(context, INDEX, [](float value) { return value; });
}

template <size_t INDEX>
Arg<Truth> BoolAttr(const gert::ExtendedKernelContext* context)
{
    return Attr<Truth, bool>(context, INDEX, [](bool value) { return value; });
}

template <size_t INDEX>
Arg<String> StringAttr(const gert::ExtendedKernelContext* context)
{
    return Attr<String, char>(context, INDEX, [](const char& first) { return &first; });
}

template <size_t INDEX>
Arg<IntList> IntListAttr(const gert::ExtendedKernelContext* context)
{
    using Vector = gert::TypedContinuousVector<int64_t>;
    return Attr<IntList, Vector>(context, INDEX,
                                 [](const Vector& items) { return IntList(items.GetData(), items.GetSize()); });
}

template <typename Item, typename Stored>
Arg<List<Item>> ListAttr(const gert::ExtendedKernelContext* context, size_t index)
{
    using Vector = gert::TypedContinuousVector<Stored>;
    return Attr<List<Item>, Vector>(context, index, [](const Vector& items) {
        return List<Item>(items.GetData(), items.GetSize(),
                          [](const void* source, size_t i) { return Item(static_cast<const Stored*>(source)[i]); });
    });
}

template <size_t INDEX>
Arg<FloatList> FloatListAttr(const gert::ExtendedKernelContext* context)
{
    return ListAttr<Float, float>(context, INDEX);
}

template <size_t INDEX>
Arg<BoolList> BoolListAttr(const gert::ExtendedKernelContext* context)
{
    return ListAttr<Truth, bool>(context, INDEX);
}

// By its short name: the tiling SocVersion does not tell Ascend910B from Ascend910_93.
inline Product CurrentProduct(const gert::TilingContext* context)
{
    // Kept between calls, so that only a thread's first call allocates.
    static const std::string LABEL = "version";
    static const std::string KEY = "Short_SoC_version";
    thread_local std::string name;
    fe::PlatFormInfos* platform = context->GetPlatformInfo();
    if (platform == nullptr || !platform->GetPlatformResWithLock(LABEL, KEY, name)) {
        return Product::UNKNOWN;
    }
#define OPSPEC_MATCH(NAME, id)               \
    if (strcasecmp(name.c_str(), id) == 0) { \
        return Product::NAME;                \
    }
    OPSPEC_FOR_EACH_PRODUCT(OPSPEC_MATCH)
#undef OPSPEC_MATCH
    return Product::UNKNOWN;
}

inline Product CurrentProduct(const gert::InferShapeContext*) { return Product::UNKNOWN; }

// Also the parts of a series, and the later chips.
inline Product CurrentChip(const gert::TilingContext* context)
{
    static const std::string LABEL = "version";
    static const std::string KEYS[] = {"Short_SoC_version", "SoC_version"};
    thread_local std::string name;
    Product product = CurrentProduct(context);
    fe::PlatFormInfos* platform = context->GetPlatformInfo();
    for (const std::string& key : KEYS) {
        if (HasChips(product) && platform != nullptr && platform->GetPlatformResWithLock(LABEL, key, name)) {
            product = ChipNamed(name.c_str(), product);
        }
    }
    return product;
}

inline Product CurrentChip(const gert::InferShapeContext*) { return Product::UNKNOWN; }

inline void Log(const Reporter& reporter, const Violation& violation)
{
    const auto* context = static_cast<const gert::ExtendedKernelContext*>(reporter.context);
    if (reporter.onFailure == OnFailure::LOG_ONLY) {
        OP_LOGW(context, "%s [opspec %s, not enforced]", violation.message, violation.rule);
    } else {
        OP_LOGE(context, "%s [opspec %s]", violation.message, violation.rule);
    }
}

inline Reporter LogTo(const gert::ExtendedKernelContext* context, OnFailure onFailure)
{
    return Reporter{Log, context, onFailure};
}

inline ge::graphStatus ToGraphStatus(Status status)
{
    return status == STATUS_SUCCESS ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

} // namespace opspec::op_host

#endif // OPSPEC_OP_HOST_H_
