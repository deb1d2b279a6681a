"""What a formula leaves to the page: which product is of matrices, and the shape of each result."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from opspec.expr.types import LISTS, TENSORS, Kind
from opspec.formula.axes import EVERY_AXIS, WITH_AXES
from opspec.formula.nodes import TRUE, Const, Node, Op, Unread, Var, op, rewritten
from opspec.formula.program import Step, inputs_read, operations
from opspec.spec.model import OpSpec, Param

_MATRICES = re.compile(
    r"(?<!非)(?<!不是)矩阵(?:的|相)?乘|[左右]矩阵|(?<![a-z])mat_?mul|gemm|叉[乘积]|[外内]积|卷积", re.IGNORECASE
)
_OTHER_PRODUCTS = re.compile("叉[乘积]|[外内]积|卷积")
_ELEMENTWISE = re.compile("逐元素|逐点|对应(?:位置的?)?元素|element-?wise", re.IGNORECASE)


def with_matrix_product(steps: list[Step], spec: OpSpec, prose: str, is_scalar: Callable[[Node], bool]) -> list[Step]:
    """On a page about matrices, `×` between two tensors is their matrix product, if only one product can be meant."""
    text = "\n".join([spec.name, prose, *(param.description for param in spec.params)])
    nodes = list(operations(steps))
    is_product, is_elementwise = _MATRICES.search(text), _ELEMENTWISE.search(text)
    if not (is_product or ("矩阵" in text and not is_elementwise)) or any(node.name in ("@", "over") for node in nodes):
        return steps
    products = {node for node in nodes if node.name == "*" and not any(map(is_scalar, node.args))}
    is_clear = is_product and not is_elementwise and not _OTHER_PRODUCTS.search(text)
    if len(products) > bool(is_clear) or any(not isinstance(each, Var) for node in products for each in node.args):
        raise Unread("cannot tell which products are matrix products; write @ for those, and ⊙ for the others")
    matrix: dict[Node, Node] = {node: Op("@", node.args) for node in products}
    return [replace(step, value=rewritten(step.value, matrix.get)) for step in steps]


def with_shapes(steps: list[Step], params: dict[str, Param], held: dict[str, str]) -> list[Step]:
    """`y = 0` has the shape of the only input, and `ref = value` keeps that of `ref`."""
    read = inputs_read(steps, [])
    tensors = [key for key, param in params.items() if param.kind in TENSORS and param.role != "output"]
    like = {held[key]: key for key in held if params[key].role == "inout" and key not in read}
    if read.isdisjoint(tensors):
        if len(tensors) != 1:
            raise Unread("the formula uses no input tensor, so the shape of its result is not known")
        like = dict.fromkeys(held.values(), tensors[0])
    return [
        replace(step, value=op("like", step.value, Var(like[step.target])))
        if step.target in like and step.sources
        else step
        for step in steps
    ]


def shaped_result(key: str, steps: list[Step], params: dict[str, Param], keeps: str | None, *, is_only: bool) -> Node:
    """Reductions keep their axes, so that they broadcast. A result that is reduced as a whole loses them here."""
    # For each variable, the axes over which its parts are reduced. One that is not counts as reduced over all.
    over: dict[str, set[Node]] = {
        name: {EVERY_AXIS} for name, param in params.items() if param.kind in TENSORS and param.role != "output"
    }

    def reduced(node: Node) -> set[Node]:
        if isinstance(node, Var):
            return over.get(node.name, set())
        if not isinstance(node, Op) or node.name == "count":
            return set()
        return {node.args[2]} if node.name == "reduce" else set().union(*map(reduced, node.args))

    for step in steps:
        over[step.target] = reduced(step.value) | (over.get(step.target, set()) if step.condition != TRUE else set())
    if len(over[key]) != 1 or over[key] == {EVERY_AXIS} or not (keeps or is_only):
        return Var(key)
    return op("without_axes", Var(key), over[key].pop(), Var(keeps) if keeps else Const(False))


def list_members(used: dict[str, Param], results: list[Param], indexed: set[str], steps: list[Step]) -> list[str]:
    """If the results are lists, the formula is for one member of each of these."""
    nodes = list(operations(steps))
    lists = [key for key, param in used.items() if param.kind in LISTS]
    if all(param.kind is not Kind.TENSOR_LIST for param in results):
        allowed = {node.args[-1] for node in nodes if node.name in ("sum_of_list", *WITH_AXES)}
        allowed |= {node.args[0] for node in nodes if node.name in ("item", "at", "rows")}
        if loose := [key for key in lists if Var(key) not in allowed]:
            raise Unread(f"{used[loose[0]].name} is a list, but the formula uses it as one value")
        return []
    if any(param.kind is not Kind.TENSOR_LIST for param in results) or not lists:
        raise Unread("cannot tell how the formula fills a list of tensors")
    if any(node.name in ("collect", "sum_of_list", "item", *WITH_AXES) for node in nodes):
        raise Unread("cannot tell whether an index runs over the list or over the elements")
    return [key for key, param in used.items() if key in lists or (key in indexed and param.kind is Kind.TENSOR)]
