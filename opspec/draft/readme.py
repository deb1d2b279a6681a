"""An operator's README, from its definition."""

from collections.abc import Iterator

from opspec.catalog.products import Product, Products
from opspec.draft.parts import dtype_list, literal, page, table, term, todo
from opspec.sources.model import Default, Definition, Slot

_ROLES = {"input": "输入", "output": "输出", "attr": "属性"}
_PRESENCES = {"required": "", "optional": "可选", "dynamic": "动态"}


def draft_readme(definition: Definition, catalog: Products) -> str:
    # A chip without a config may be served by a kernel outside the tree, so it is left out rather than denied.
    products = [product for product in catalog if product.formal_names and product.id in definition.products]
    return page(
        [
            f"# {definition.name}",
            "## 产品支持情况",
            table(["产品", "是否支持"], ([term(product), "√"] for product in products)) if products else "",
            todo("补全产品列表"),
            "## 功能说明",
            f"- 算子功能：{todo('填写功能')}\n- 计算公式：{todo('填写公式')}",
            "## 参数说明",
            table(["参数名", "输入/输出/属性", "描述", "数据类型", "数据格式"], _rows(definition, products)),
            "\n".join(_product_notes(definition, products)),
            "## 约束说明",
            todo("填写约束"),
            "## 调用说明",
            todo("填写调用方式与样例"),
        ]
    )


def _is_in_place(slot: Slot, definition: Definition) -> bool:
    return slot.role != "attr" and sum(other.name == slot.name for other in definition.inputs + definition.outputs) > 1


def _listed_slots(definition: Definition) -> list[Slot]:
    outputs = [slot for slot in definition.outputs if not _is_in_place(slot, definition)]
    return [*definition.inputs, *definition.attrs, *outputs]


def _rows(definition: Definition, products: list[Product]) -> Iterator[list[str]]:
    for slot in _listed_slots(definition):
        role = _PRESENCES[slot.presence] + ("输入/输出" if _is_in_place(slot, definition) else _ROLES[slot.role])
        if slot.role == "attr":
            default = "" if slot.default is None else f"默认值为{_written(slot.default)}。"
            yield [literal(slot.name), role, default + todo("填写描述"), (slot.attr_type or "-").upper(), "-"]
        else:
            dtypes = dtype_list(_dtypes(slot, products)) or todo("填写类型")
            yield [literal(slot.name), role, todo("填写描述"), dtypes, "、".join(slot.formats) or "ND"]


def _dtypes(slot: Slot, products: list[Product]) -> list[str]:
    """The slot's dtypes, without those that only a chip with no product name takes."""
    named = {dtype for product in products for dtype in slot.dtypes_by_product[product.id]}
    return [dtype for dtype in slot.dtypes if dtype in named or not products]


def _product_notes(definition: Definition, products: list[Product]) -> Iterator[str]:
    groups: dict[tuple[str, ...], list[Product]] = {}
    tensors = [slot for slot in _listed_slots(definition) if slot.dtypes]
    for product in products:
        fewer: dict[str, list[str]] = {}
        for slot in tensors:
            if (own := _dtypes(slot, [product])) != _dtypes(slot, products):
                fewer.setdefault(dtype_list(own), []).append(literal(slot.name))
        clauses = tuple(f"{'、'.join(names)}的数据类型仅支持{dtypes}。" for dtypes, names in fewer.items())
        if clauses:
            groups.setdefault(clauses, []).append(product)
    for clauses, group in groups.items():
        yield f"- {'、'.join(map(term, group))}：{''.join(clauses)}"


def _written(default: Default) -> str:
    if isinstance(default, tuple):
        return f"[{', '.join(map(_written, default))}]"
    return f'"{literal(default)}"' if isinstance(default, str) else str(default).lower()
