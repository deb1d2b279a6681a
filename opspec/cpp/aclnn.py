"""The entry point for an aclnn API: the parameters of its `…GetWorkspaceSize`, turned into views."""

import re

from opspec.cpp.layout import Code, call, statement
from opspec.cpp.rules import RulesFunction, definition, parameter, view_type
from opspec.cpp.spelling import string_literal
from opspec.expr.nodes import Apply, Arg, Over, Var, walk
from opspec.expr.types import TENSORS, Kind
from opspec.spec.model import Param

ON_FAILURE = "OnFailure onFailure = OnFailure::REJECT"

# For each kind: a pattern for the type as a page's prototype has it, and the type that takes it. The first is the
# default. Only these fixed types reach the header, never the page's text.
_C_TYPES = {
    Kind.TENSOR: {"acl": "const aclTensor*"},
    Kind.TENSOR_LIST: {"acl": "const aclTensorList*"},
    Kind.SCALAR: {"acl": "const aclScalar*"},
    Kind.SCALAR_LIST: {"acl": "const aclScalarList*"},
    Kind.INT_LIST: {"acl": "const aclIntArray*"},
    Kind.FLOAT_LIST: {"acl": "const aclFloatArray*"},
    Kind.BOOL_LIST: {"acl": "const aclBoolArray*"},
    Kind.INT: {r"^(?!.*(uint64|size_t))[^*]*$": "int64_t", r"^[^*]*$": "uint64_t"},
    Kind.FLOAT: {r"double[^*]*$": "double", r"^[^*]*$": "float"},
    Kind.BOOL: {r"^[^*]*$": "bool"},
    Kind.STRING: {"char": "const char*"},
    Kind.DTYPE: {"aclDataType": "aclDataType"},
    Kind.FORMAT: {"aclFormat": "aclFormat"},
}
_OTHER = "aclnn::Other"
_FACTS = {"format": "FORMAT", "contiguous": "STRIDES", "strides": "STRIDES", "storage_shape": "STORAGE_SHAPE"}


def c_type(param: Param) -> str:
    types = _C_TYPES.get(param.kind, {})
    return next((name for pattern, name in types.items() if not param.ctype or re.search(pattern, param.ctype)), _OTHER)


def aclnn_entry(title: str, rules: RulesFunction) -> str:
    spec = rules.spec
    facts = _facts_needed(rules)
    parameters = [parameter(c_type(each), rules.variables[each.name], each.name in rules.used) for each in spec.params]
    views = [_view(each, rules, facts.get(each.name, set())) for each in spec.params]
    reporter = call("aclnn::LogAs", string_literal(spec.name), "onFailure")
    product = f"aclnn::{rules.product_lookup}()" if rules.uses_product else "Product::UNKNOWN"
    body = [
        statement(reporter, 1, "const Reporter reporter = "),
        statement(call(rules.name, "reporter", product, *views), 1, "return "),
    ]
    return definition(f"OPSPEC_ENTRY aclnnStatus Check{title}", [*parameters, ON_FAILURE], body)


def _view(param: Param, rules: RulesFunction, facts: set[str]) -> Code:
    variable = rules.variables[param.name]
    if param.name not in rules.used:
        return "{}"
    if c_type(param) == _OTHER:
        return f"{variable}.As<{view_type(param.kind)}>()"
    if param.kind not in TENSORS or not facts:
        return f"aclnn::View({variable})"
    return f"aclnn::View<{' | '.join(f'aclnn::{fact}' for fact in sorted(facts))}>({variable})"


def _facts_needed(rules: RulesFunction) -> dict[str, set[str]]:
    """What the rules read of each tensor, or of the tensors in each list, beside its shape and dtype."""
    needed: dict[str, set[str]] = {}
    for rule in rules.selection.rules:
        parts = walk(rule.tree)
        for part in parts:
            if isinstance(part, Apply) and part.function in _FACTS:
                owners = [each for arg in part.args for each in walk(arg)]
                owners += [loop.source for loop in parts if isinstance(loop, Over) and Var(loop.var) in owners]
                for owner in owners:
                    if isinstance(owner, Arg):
                        needed.setdefault(owner.name, set()).add(_FACTS[part.function])
    return needed
