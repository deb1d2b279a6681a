"""Which dtypes a parameter may have on a product, read back from the rules."""

from opspec.expr.nodes import Apply, Arg, Compare, Dtype, Expr, Over, SetOf, Var
from opspec.spec.model import OpSpec


def dtype_list(rule: Expr) -> tuple[str, tuple[str, ...]] | None:
    """The parameter and its dtypes, if the rule is a plain list of the dtypes that one parameter may have."""
    match rule:
        case Compare("in" | "==", Apply("dtype", (Arg(name),)) | Arg(name), allowed):
            pass
        case Over("all", _, Arg(name), Compare("in" | "==", Apply("dtype", (Var(),)), allowed)):
            pass
        case _:
            return None
    items = allowed.items if isinstance(allowed, SetOf) else (allowed,)
    dtypes = tuple(item.name for item in items if isinstance(item, Dtype))
    return (name, dtypes) if len(dtypes) == len(items) else None


def dtypes_on(spec: OpSpec, product: str | None) -> dict[str, tuple[str, ...]]:
    """The dtypes of each parameter that has any, on one product."""
    found = {param.name: param.dtypes for param in spec.params if param.dtypes}
    for rule in spec.rules_for(product):
        if rule.enforced and (listed := dtype_list(rule.tree)):
            name, dtypes = listed
            found[name] = tuple(dtype for dtype in found.get(name, dtypes) if dtype in dtypes)
    return found
