"""The entry points for a graph-mode operator: one on the tiling context, and one on the shape-inference context."""

from opspec.cpp.aclnn import ON_FAILURE
from opspec.cpp.layout import Code, call, statement
from opspec.cpp.placement import Placement
from opspec.cpp.rules import RulesFunction, definition, view_type
from opspec.cpp.spelling import identifier

_CONTEXTS = ("gert::TilingContext", "gert::InferShapeContext")


def op_host_entries(title: str, rules: RulesFunction, placement: Placement) -> str:
    context = identifier("context", rules.variables.values())
    reading = [f"    if ({context} == nullptr) {{\n        return ge::GRAPH_FAILED;\n    }}"]
    views: list[Code] = []
    for param in rules.spec.params:
        if param.name in rules.used:
            slot, accessor = placement.placed[param.name]
            views.append(rules.variables[param.name])
            declaration = f"const {view_type(param.kind)} {views[-1]} = "
            reading.append(statement(call(f"op_host::{accessor}<{slot.index}>", context), 1, declaration))
        else:
            views.append("{}")
    product = f"op_host::{rules.product_lookup}({context})" if rules.uses_product else "Product::UNKNOWN"
    body = [
        *reading,
        statement(call("op_host::LogTo", context, "onFailure"), 1, "const Reporter reporter = "),
        statement(product, 1, "const Product product = "),
        statement(call("op_host::ToGraphStatus", call(rules.name, "reporter", "product", *views)), 1, "return "),
    ]
    shared = f"Check{title}Context"
    parameters = [f"const Context* {context}", "OnFailure onFailure"]
    template = "template <typename Context>\n" + definition(f"OPSPEC_ENTRY ge::graphStatus {shared}", parameters, body)
    entries = [
        definition(
            f"static inline ge::graphStatus Check{title}",
            [f"const {type_name}* context", ON_FAILURE],
            [f"    return {shared}(context, onFailure);"],
        )
        for type_name in _CONTEXTS
    ]
    return "\n\n".join([template, *entries])
