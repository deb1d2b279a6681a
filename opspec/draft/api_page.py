"""The page of an aclnn API, from its header."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opspec.catalog.codes import CODE_NAMES, PARAM_INVALID, PARAM_NULLPTR
from opspec.catalog.dtypes import dtype_named
from opspec.catalog.products import Product, Products
from opspec.catalog.series import series_of
from opspec.draft.parts import dtype_list, page, table, term, todo
from opspec.sources.matching import place
from opspec.sources.model import CParam, Definition, Prototype

_COLUMNS = ["参数名", "输入/输出", "描述", "使用说明", "数据类型", "数据格式", "维度(shape)", "非连续Tensor"]
_ROLES = {"input": "输入", "output": "输出", "inout": "输入/输出"}
_PLUMBING = {
    "uint64_t*": "返回所需workspace的字节数。",
    "aclOpExecutor**": "返回执行器，供第二段接口使用。",
    "void*": "Device侧workspace的地址。",
    "uint64_t": "workspace的字节数，取自第一段接口。",
    "aclOpExecutor*": "第一段接口返回的执行器。",
    "aclrtStream": "执行计算的Stream。",
}
_DTYPES_OF_C_TYPES = {
    "int": "int32",
    "char": "string",
    "aclIntArray": "int64",
    "aclFloatArray": "float32",
    "aclBoolArray": "bool",
}
_STATED_DTYPES = re.compile(r"类型(?:仅|只)?支持((?:[\s,，、/和或]*[A-Za-z]\w*)+)", re.ASCII)


class Api(NamedTuple):
    name: str
    first: Prototype  # `…GetWorkspaceSize`
    second: Prototype


def draft_api_page(apis: Sequence[Api], definition: Definition | None, catalog: Products) -> str:
    """One page for an API, or for an API and its in-place twin."""
    products = [
        product for product in catalog if definition and product.formal_names and product.id in definition.products
    ]
    return page(
        [
            f"# {'&'.join(api.name for api in apis)}",
            "## 产品支持情况",
            "\n".join(
                _support(product, catalog[series_of(product.id)].marker, number)
                for number, product in enumerate(products, 1)
            ),
            todo("补全产品列表"),
            "## 功能说明",
            f"- 接口功能：{todo('填写功能')}\n- 计算公式：{todo('填写公式')}",
            "## 函数原型",
            *(f"先调用“{api.first.name}”得到workspace大小和执行器，再调用“{api.name}”执行计算。" for api in apis),
            *(_declaration(phase) for api in apis for phase in (api.first, api.second)),
            *(block for api in apis for block in (*_first_phase(api, definition), *_second_phase(api))),
            "## 约束说明",
            todo("填写约束"),
            "## 调用示例",
            todo("填写示例"),
        ]
    )


def _support(product: Product, marker: str | None, number: int) -> str:
    line = f"- {term(product)}：支持"
    return f'<!-- npu="{marker}" id{number} -->\n{line}\n<!-- end id{number} -->' if marker else line


def _declaration(prototype: Prototype) -> str:
    width = max(len(param.ctype) for param in prototype.params)
    params = ",\n".join(f"  {param.ctype:<{width}} {param.name}" for param in prototype.params)
    return f"```Cpp\naclnnStatus {prototype.name}(\n{params})\n```"


def _bare_type(param: CParam) -> str:
    return param.ctype.replace("const ", "")


def _roles(api: Api) -> dict[str, str]:
    """Headers tag outputs as `[in]` as often as not, so types and names decide. Some declare every tensor `const`."""
    params = api.first.params[:-2]
    roles = {param.name: _role(param) for param in params}
    tensors = [param.name for param in params if "Tensor" in param.ctype]
    if tensors and "Inplace" in api.name and "inout" not in roles.values():
        roles[tensors[0]] = "inout"
    elif tensors and set(roles.values()) == {"input"}:
        roles[tensors[-1]] = "output"
    return roles


def _role(param: CParam) -> str:
    name = param.name.removesuffix("Optional")
    if name.endswith("Ref"):
        return "inout"
    if "Tensor" in param.ctype and (name == "out" or name.endswith("Out")) and not name.startswith("grad"):
        return "output"
    writable = "*" in param.ctype and not re.search("const|char|Array|Scalar", param.ctype)
    return "output" if writable else "input"


def _first_phase(api: Api, definition: Definition | None) -> Iterator[str]:
    params, plumbing = api.first.params[:-2], api.first.params[-2:]
    roles = _roles(api)
    slots = place(definition, [(p.name, roles[p.name], _ir_name(p)) for p in params]) if definition else {}
    rows = [_row(p, roles[p.name], slots[p.name].dtypes if p.name in slots else ()) for p in params]
    rows += [[*_plumbing_row(param, "输出"), *"-----"] for param in plumbing]
    required = [p.name for p in params if p.ctype.startswith(("acl", "const acl")) and "*" in p.ctype]
    required = [name for name in required if not name.endswith("Optional")]
    errors = [(PARAM_NULLPTR, f"传入的{'、'.join(required)}是空指针。")] if required else []
    errors.append((PARAM_INVALID, todo("填写报错场景")))
    yield f"## {api.first.name}"
    yield "- **参数说明：**"
    yield table(_COLUMNS, rows, "  ")
    yield "- **返回值：**"
    yield table(["返回码", "错误码", "描述"], ([CODE_NAMES[code], str(code), text] for code, text in errors), "  ")


def _second_phase(api: Api) -> Iterator[str]:
    yield f"## {api.name}"
    yield "- **参数说明：**"
    yield table(_COLUMNS[:3], (_plumbing_row(param, "输入") for param in api.second.params), "  ")
    yield "- **返回值：**"
    yield "  aclnnStatus：返回状态码。"


def _ir_name(param: CParam) -> str:
    return re.sub(r"(?<=.)(?:Ref|Out)?(?:Optional)?$", "", param.name)


def _label(param: CParam) -> str:
    return f"{param.name}（{_bare_type(param)}）".replace("*", "\\*")


def _plumbing_row(param: CParam, role: str) -> list[str]:
    return [_label(param), role, _PLUMBING.get(_bare_type(param), todo("填写描述"))]


def _row(param: CParam, role: str, kernel_dtypes: Sequence[str]) -> list[str]:
    start = [_label(param), "可选" * param.name.endswith("Optional") + _ROLES[role], todo("填写描述"), "-"]
    if "Tensor" in param.ctype or "Scalar" in param.ctype:
        dtypes = dtype_list(_stated_dtypes(param.comment) or kernel_dtypes) or todo("填写类型")
        return [*start, dtypes, *(["ND", todo("填写"), todo("填写")] if "Tensor" in param.ctype else "---")]
    base = _bare_type(param).rstrip("*")
    dtype = _DTYPES_OF_C_TYPES.get(base) or dtype_named(base.removesuffix("_t"))
    return [*start, dtype_list([dtype]) if dtype else "-", *"---"]


def _stated_dtypes(comment: str) -> list[str]:
    """The dtypes that a header's comment lists for a parameter. A list with anything else in it is not trusted."""
    match = _STATED_DTYPES.search(comment)
    names = [dtype_named(word) for word in re.findall(r"\w+", match[1], re.ASCII)] if match else []
    return [] if None in names else list(dict.fromkeys(filter(None, names)))
