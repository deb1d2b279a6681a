"""Wrappers that are built from classes and spread over several files."""

import pytest

FOLDER = "math/demo/op_api"
LISTS = "const aclTensorList* xs, const aclTensor* bias, const char* layout, aclTensor* out"

PARAMS = """#pragma once
#include "aclnn_kernels/common/op_error_check.h"
namespace demo {
enum class Mode : uint32_t { PLAIN = 0, WIDE };
template <typename T> struct ParamsBase {
        const T* x = nullptr; const aclTensor* bias{nullptr}; Mode mode = Mode::PLAIN; };
using Params = ParamsBase<aclTensorList>;
class Builder {
public:
    static Builder Create(const aclTensorList* x) { Builder b; b.p_.x = x; return b; }
    Builder& Bias(const aclTensor* bias) { p_.bias = bias; return *this; }
    Builder& Layout(const char* layout);
    Params Build() const { return p_; }
private:
    Params p_;
};
}
"""
CHECKER = """#pragma once
#include "params.h"
namespace demo {
template <typename T> class Checker {
public:
    explicit Checker(const ParamsBase<T>& params) : params_(params) {}
    virtual ~Checker() {}
    [[nodiscard]] aclnnStatus Run() const;
    template <size_t N> bool IsAmong(const aclTensor* t, const std::array<op::DataType, N>& all) const;
protected:
    const aclTensor* At(const aclTensorList* list, size_t i) const { return (*list)[i]; }
    const aclTensor* At(const aclTensor* one, size_t) const { return one; }
    bool IsGiven(const aclTensorList* list) const { return list != nullptr && list->Size() > 0; }
    bool IsGiven(const aclTensor* one) const { return one != nullptr || params_.mode == Mode::PLAIN; }
    virtual size_t MaxRank() const;
    static const std::map<Mode, std::pair<size_t, const char*>> LIMITS;
    const ParamsBase<T>& params_;
};
}
"""
CHECKER_CODE = """#include "checker.h"
using namespace op;
namespace { constexpr std::array<DataType, 2> FLOATS{DataType::DT_FLOAT, DataType::DT_FLOAT16}; }
namespace demo {
Builder& Builder::Layout(const char* layout) {
    static const std::unordered_map<std::string, Mode> MODES = {{"BSH", Mode::PLAIN}, {"BNSD", Mode::WIDE}};
    if (auto it = MODES.find(layout == nullptr ? "BSH" : layout); it != MODES.end()) { p_.mode = it->second; }
    return *this;
}
template <typename T>
const std::map<Mode, std::pair<size_t, const char*>> Checker<T>::LIMITS =
        {{Mode::PLAIN, {3, "BSH"}}, {Mode::WIDE, {4, "BNSD"}}};
template <typename T> size_t Checker<T>::MaxRank() const {
        const auto& [rank, name] = LIMITS.at(params_.mode); return rank; }
template <typename T> template <size_t N>
bool Checker<T>::IsAmong(const aclTensor* t, const std::array<DataType, N>& all) const {
    return N > 0 && std::find(all.cbegin(), all.cend(), t->GetDataType()) != all.cend();
}
template <typename T>
aclnnStatus Checker<T>::Run() const {
    CHECK_COND(IsGiven(params_.x), ACLNN_ERR_PARAM_NULLPTR, "no x");
    CHECK_COND(IsGiven(params_.bias), ACLNN_ERR_PARAM_NULLPTR, "no bias");
    size_t count = 1;
    if constexpr (std::is_same_v<T, aclTensorList>) { count = params_.x->Size(); }
    for (size_t i = 0; i < count; ++i) {
        CHECK_COND(IsAmong(At(params_.x, i), FLOATS), ACLNN_ERR_PARAM_INVALID, "dtype of x[%zu]", i);
        CHECK_COND(At(params_.x, i)->GetViewShape().GetDimNum() <= MaxRank(), ACLNN_ERR_PARAM_INVALID, "rank");
    }
    return ACLNN_SUCCESS;
}
template class Checker<aclTensorList>;
}
"""


@pytest.mark.parametrize(
    ("ranks", "has_bias", "layout", "status", "message"),
    [
        ((3, 2), False, "BSH", "ok", ""),
        ((4,), True, "BNSD", "ok", ""),
        (None, True, "BSH", "nullptr", "no x"),
        ((4,), False, "BNSD", "nullptr", "no bias"),
        ((3, 4), False, None, "invalid", "rank"),
    ],
)
def test_a_builder_and_a_template_that_another_file_defines(wrapper, tensor, ranks, has_bias, layout, status, message):
    body = """auto params = demo::Builder::Create(xs).Bias(bias).Layout(layout).Build();
    auto checker = std::make_unique<demo::Checker<aclTensorList>>(params);
    if (auto status = checker->Run(); status != ACLNN_SUCCESS) { return status; }"""
    files = {"params.h": PARAMS, "checker.h": CHECKER, "checker.cpp": CHECKER_CODE}
    found = wrapper(body, '\n#include "checker.h"', LISTS, files={f"{FOLDER}/{name}": files[name] for name in files})
    xs = ranks and tuple(tensor(*[2] * rank) for rank in ranks)
    outcome = found.run([xs, tensor(2) if has_bias else None, layout, tensor(2)], "ascend950")
    assert (outcome.status, outcome.message) == (status, message)


REGISTRY = """#pragma once
struct Handler { virtual ~Handler() = default; virtual aclnnStatus Check(const aclTensor* x) = 0; };
class Registry {
public:
    static Registry& Get() { static Registry one; return one; }
    bool Add(NpuArch arch, std::function<std::unique_ptr<Handler>()> make) { return all_.emplace(arch, make).second; }
    std::unique_ptr<Handler> Make(NpuArch arch) const { return all_.count(arch) ? all_.at(arch)() : nullptr; }
private:
    std::map<NpuArch, std::function<std::unique_ptr<Handler>()>> all_;
};
#define REGISTER(arch, type) static bool g_##type = Registry::Get().Add(arch, [] { return std::make_unique<type>(); })
"""
HANDLER = """#include "../registry.h"
namespace {
struct Newer final : Handler {
    aclnnStatus Check(const aclTensor* x) override { return x->IsEmpty() ? ACLNN_ERR_PARAM_INVALID : ACLNN_SUCCESS; }
};
REGISTER(NpuArch::DAV_3510, Newer);
}
"""


def test_handlers_that_register_themselves_in_other_files(wrapper, tensor):
    body = """auto handler = Registry::Get().Make(GetCurrentPlatformInfo().GetCurNpuArch());
    CHECK_RET(handler != nullptr, ACLNN_ERR_RUNTIME_ERROR);
    return handler->Check(x);"""
    files = {f"{FOLDER}/registry.h": REGISTRY, f"{FOLDER}/arch35/newer.cpp": HANDLER}
    found = wrapper(body, '\n#include "registry.h"', files=files)
    calls = [((2,), "ascend950"), ((0,), "ascend950"), ((2,), "ascend910b"), ((2,), "ascend950")]
    assert [found.run([tensor(*shape), 0, None], soc).code for shape, soc in calls] == [0, 161002, 361001, 0]


def test_weak_symbols_and_the_flag_of_the_open_build(wrapper, tensor):
    before = """
    extern "C" aclnnStatus __attribute__((weak)) aclnnInnerDemoGetWorkspaceSize(const aclTensor*, uint64_t*,
        aclOpExecutor**);
    extern "C" __attribute__((weak)) void NnopbaseSetHcclServerType(void* executor, int type);
    template <typename... T> static bool AnyNull(const T*... all) { return (... || (all == nullptr)); }
    """
    body = """CHECK_RET(!AnyNull(x, out), ACLNN_ERR_PARAM_NULLPTR);
    #ifdef BUILD_OPEN_PROJECT
    CHECK_RET(dim >= 0, ACLNN_ERR_PARAM_INVALID);
    #endif
    if (&aclnnInnerDemoGetWorkspaceSize == nullptr) { return ACLNN_ERR_INNER; }
    using Inner = decltype(&aclnnInnerDemoGetWorkspaceSize);
    const Inner inner = aclnnInnerDemoGetWorkspaceSize;
    aclnnStatus status = inner(x, workspaceSize, executor);
    if (NnopbaseSetHcclServerType && status == ACLNN_SUCCESS && *executor != nullptr) {
        NnopbaseSetHcclServerType(*executor, 1); }
    return status;"""
    found, x = wrapper(body, before), tensor(2)
    calls = [[x, 0, x], [x, -1, x], [x, 0, None]]
    assert [found.run(call, "ascend910b").status for call in calls] == ["ok", "invalid", "nullptr"]


def test_a_table_of_references_replaces_the_tensors(wrapper, tensor):
    body = """struct Slot { const aclTensor*& tensor; std::string_view name; };
    auto unique = CREATE_EXECUTOR();
    const aclTensor* result = out;
    for (auto& [tensor, name] : std::vector<Slot>{{x, "x"}, {result, "out"}}) {
        tensor = l0op::Cast(tensor, DataType::DT_INT8, unique.get());
    }
    const std::initializer_list<std::pair<const aclTensor**, DataType>> wanted =
        {{&x, DataType::DT_INT8}, {&result, DataType::DT_INT8}};
    for (const auto& each : wanted) {
        CHECK_RET((*each.first)->GetDataType() == each.second, ACLNN_ERR_PARAM_INVALID); }"""
    assert wrapper(body).run([tensor(2), 0, tensor(2)], "ascend910b").status == "ok"


def test_a_null_of_unknown_type_does_not_choose_an_overload(wrapper, tensor):
    before = "bool Ok(const aclTensor*) { return true; } bool Ok(const aclIntArray*) { return false; }"
    body = "CHECK_RET(Ok(std::get<0>(std::make_tuple(x))), ACLNN_ERR_PARAM_INVALID);"
    found = wrapper(body, before)
    assert found.run([tensor(2), 0, None], "ascend910b").status == "ok"
    assert "cannot choose" in found.run([None, 0, None], "ascend910b").message


def test_a_tensor_that_is_made_anew(wrapper, tensor):
    body = """int64_t dims[] = {4, 5};
        auto made = aclCreateTensor(dims, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, dims, 1, nullptr);
    aclInitTensor(made, dims, 2, ACL_INT8, nullptr, 0, ACL_FORMAT_ND, dims, 2, nullptr);
    CHECK_RET(made->GetViewShape() == x->GetViewShape() && made->GetDataType() == DataType::DT_INT8,
        ACLNN_ERR_PARAM_INVALID);"""
    assert wrapper(body).run([tensor(4, 5), 0, None], "ascend910b").status == "ok"


def test_a_header_does_not_see_a_class_of_the_same_name_in_a_later_one(wrapper, tensor):
    files = {
        f"{FOLDER}/first.h": "struct P { int v = 1; }; namespace conv { inline int Get(const P& p) { return p.v; } }",
        f"{FOLDER}/second.h": "namespace conv { struct P { int w = 0; int v = 2; }; }",
    }
    body = "CHECK_RET(conv::Get({7}) == 7 && conv::P{}.v == 2, ACLNN_ERR_PARAM_INVALID);"
    found = wrapper(body, '\n#include "first.h"\n#include "second.h"', files=files)
    assert found.run([tensor(2), 0, None], "ascend910b").status == "ok"


def test_a_file_of_placeholders_is_no_kernel(wrapper, tensor):
    stubs = "".join(f"const aclTensor* {name}(const aclTensor*)\n{{\n    return nullptr;\n}}\n" for name in "ABC")
    files = {"third/legacy/op_api/legacy.cpp": f"namespace l0op {{\n{stubs}}}"}
    found = wrapper("CHECK_RET(l0op::B(x) != nullptr, ACLNN_ERR_INNER_NULLPTR);", files=files)
    assert found.run([tensor(2), 0, None], "ascend910b").status == "ok"
