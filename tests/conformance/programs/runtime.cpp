// The C interface of CANN over the stand-ins, with host memory for a device, and an operator that uses all of it.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

#include "standins.h"

struct Tensor : aclTensor {
    float* data;
};

struct aclOpExecutor {
    const Tensor *x, *out;
    float factor;
};

namespace {
op::Shape ShapeOf(const int64_t* dims, uint64_t rank)
{
    op::Shape shape;
    shape.rank = rank;
    std::copy(dims, dims + rank, shape.dims);
    return shape;
}

template <typename T>
int Destroy(const T* object)
{
    delete object;
    return 0;
}
} // namespace

extern "C" {
aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, int dtype, const int64_t* strides, int64_t, int format,
                           const int64_t* stored, uint64_t storedRank, void* data)
{
    return new Tensor{{ShapeOf(dims, rank), ge::DataType(dtype), ge::Format(format), {strides, strides + rank},
                       ShapeOf(stored, storedRank)}, static_cast<float*>(data)};
}
aclScalar* aclCreateScalar(void* value, int dtype) { return new aclScalar{*static_cast<float*>(value), ge::DataType(dtype)}; }
aclIntArray* aclCreateIntArray(const int64_t* items, uint64_t size) { return new aclIntArray{{{{items, items + size}}}}; }
aclTensorList* aclCreateTensorList(const aclTensor** items, uint64_t size) { return new aclTensorList{{{{items, items + size}}}}; }
int aclDestroyTensor(const Tensor* tensor) { return Destroy(tensor); }
int aclDestroyScalar(const aclScalar* scalar) { return Destroy(scalar); }
int aclDestroyIntArray(const aclIntArray* array) { return Destroy(array); }
int aclDestroyTensorList(const aclTensorList* list)
{
    for (const aclTensor* tensor : list->items) {
        Destroy(static_cast<const Tensor*>(tensor));
    }
    return Destroy(list);
}

int aclrtGetDeviceCount(uint32_t* count) { return *count = std::getenv("STANDIN_DEVICE") != nullptr, 0; }
const char* aclrtGetSocName() { return std::getenv("STANDIN_DEVICE"); }
const char* aclGetRecentErrMsg() { return standins::log; }
int aclInit(const char*) { return 0; }
int aclrtSetDevice(int32_t device) { return device == 0 ? 0 : 107001; }
int aclrtCreateStream(void** stream) { return *stream = standins::log, 0; }
int aclrtSynchronizeStream(void* stream) { return stream != standins::log; }
int aclrtMalloc(void** memory, size_t size, int) { return *memory = std::malloc(size), size == 0; }
int aclrtFree(void* memory) { return std::free(memory), 0; }
int aclrtMemcpy(void* to, size_t, const void* from, size_t size, int) { return std::memcpy(to, from, size), 0; }

// out = xs[-1] * factor * gain, for tensors of rank 1. Its mode makes it go wrong.
aclnnStatus aclnnScaleGetWorkspaceSize(const aclTensorList* xs, const aclScalar* factor, const aclIntArray* axes,
                                       double gain, const char* mode, aclTensor* out, uint64_t* size,
                                       aclOpExecutor** executor)
{
    const std::string wanted = mode;
    if (wanted == "crash") {
        std::fputs("last words\n", stderr);
        std::raise(SIGSEGV);
    }
    if (wanted == "hang") {
        pause();
    }
    if (axes->items != std::vector<int64_t>{0, -1}) {
        STANDINS_LOG("%s", "wrong axes");
        return ACLNN_ERR_PARAM_INVALID;
    }
    static aclOpExecutor plan;
    const float scale = factor->ToFloat() * static_cast<float>(gain) + (wanted == "wrong");
    plan = {static_cast<const Tensor*>(xs->items.back()), static_cast<const Tensor*>(out), scale};
    return *size = sizeof(float), *executor = &plan, ACLNN_SUCCESS;
}

aclnnStatus aclnnScale(float* workspace, uint64_t, aclOpExecutor* plan, void*)
{
    for (int64_t i = 0; i < plan->x->shape[0]; ++i) {
        *workspace = plan->x->data[i * plan->x->strides[0]] * plan->factor;
        plan->out->data[i * plan->out->strides[0]] = *workspace;
    }
    return ACLNN_SUCCESS;
}
}
