"""Tests that build a context with a faker, and call the function that the registry has for the operator."""

import re

from msgspec.structs import replace

from opspec.evidence.chips import BY_ARCH, product_of
from opspec.evidence.model import Kind
from opspec.evidence.programs.contexts import COUNTS, FAILED, make_call, named_value, tensor_of
from opspec.evidence.programs.nodes import Node, Side
from opspec.evidence.programs.records import (
    dtype_name,
    format_name,
    integers,
    items_of,
    pointee,
    text,
)
from opspec.sources.language.library import Library, Native
from opspec.sources.language.numbers import I32
from opspec.sources.language.operators import elements
from opspec.sources.language.types import HandleType
from opspec.sources.language.values import Object, Reference, Term, Undecided, Unknown, Value, bounded
from opspec.spec.call import Argument, Tensor


class _Platform(Object):
    """The platform of a context, of which only the product matters."""

    def __init__(self) -> None:
        self.products: tuple[str, ...] = ()

    def SetPlatformRes(self, label: Value, resources: Value) -> Value:
        if text(label) == "version":
            given = dict(map(named_value, items_of(resources) or ()))
            chip, arch = given.get("Short_SoC_version"), given.get("NpuArch")
            by_arch = BY_ARCH.get(int(arch), ()) if isinstance(arch, str) and arch.isdigit() else ()
            self.products = (product_of(chip),) if chip and isinstance(chip, str) else by_arch
        return True

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return Unknown(f"what {name} gives is not known")


class _Faker(Object):
    """A builder of contexts. It also stands for the holder and the context that it builds."""

    def __init__(self, kind: Kind | None) -> None:
        self.kind = kind  # None for the context in which compile information is parsed
        self.platform = _Platform()
        self.tensors: dict[str, list[Argument]] = {"Input": [], "Output": []}
        self.counts: dict[str, tuple[int, ...]] = {"Input": (), "Output": ()}
        self.types: dict[str, dict[int, tuple[str | None, str | None]]] = {"Input": {}, "Output": {}}
        self.attrs: list[tuple[str, Argument]] = []

    def IrInstanceNum(self, inputs: Value, outputs: Value = None) -> Value:
        if (counts := integers(COUNTS.convert(inputs))) is None:
            raise Undecided("the counts of instances are not known")
        if outputs is not None:
            self.counts["Output"] = integers(outputs) or ()
        # With one list, shape inference ignores it, and so does tiling if it is too short.
        if outputs is not None or (self.kind == "tiling" and len(counts) >= len(self.counts["Input"])):
            self.counts["Input"] = counts
        return self

    IOInstanceNum = IrInstanceNum

    def NodeIoNum(self, inputs: Value, _: Value) -> Value:
        given = self.counts["Input"]
        self.counts["Input"] = (*given, *[1] * bounded(inputs))[:inputs] if self.kind == "tiling" else given
        return self

    def NodeAttrs(self, attrs: Value) -> Value:
        self.attrs += map(named_value, elements(attrs))
        return self

    def Attr(self, name: Value, value: Value) -> Value:
        return self.NodeAttrs([[name, value]])

    def AppendAttr(self, value: Value) -> Value:
        return self.Attr(None, value)

    def PlatformInfo(self, platform: Value) -> Value:
        if isinstance(given := pointee(platform), _Platform):
            self.platform = given
        return self

    def Inputs(self, inputs: Value) -> Value:
        for each in items_of(inputs) or ():
            self.PlatformInfo(each)
        return self

    def GetPlatformInfo(self) -> Value:
        return self.platform

    def GetContext(self, *_: Value) -> Value:
        return self

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        if found := re.fullmatch("(Input|Output)(?:Shapes|Tensors)", name):
            self.tensors[found[1]] = list(map(tensor_of, elements(arguments[0])))
        elif found := re.fullmatch("Node(Input|Output)Td|(Input|Output)TensorDesc", name):
            index, dtype, _, stored, *_ = arguments
            self.types[found[1] or found[2]][index.__index__()] = dtype_name(dtype), format_name(stored)
        elif name.startswith("Get"):
            return Term(name, arguments)
        return self

    def _side(self, role: str) -> Side:
        """In tiling, the type of an input is given once for each slot that has instances."""
        tensors, counts, types = self.tensors[role], self.counts[role], self.types[role]
        owners = list(range(len(tensors)))
        if role == "Input" and self.kind == "tiling" and counts:
            by_slot = [index for index, count in enumerate(filter(None, counts)) for _ in range(bounded(count))]
            owners[: len(by_slot)] = by_slot
        typed = [
            replace(each, dtype=types[owner][0], format=types[owner][1])
            if type(each) is Tensor and owner in types
            else each
            for each, owner in zip(tensors, owners, strict=False)
        ]
        if 0 in counts and None in typed[: sum(counts)]:
            raise Undecided("absent inputs are marked in two ways that disagree")
        return Side(typed, counts)


class _Implementation(Object):
    """The registry, and an operator's entry in it."""

    def __init__(self, name: Value = None) -> None:
        self.name = text(name)

    def GetOpImpl(self, name: Value) -> Value:
        return _Implementation(name)

    def GetSpaceRegistry(self, *_: Value) -> Value:
        return self

    def field(self, name: str) -> Reference:
        def call(context: Value) -> Value:
            if name not in _FUNCTIONS:
                return I32(0) if name == "tiling_parse" else Unknown(f"what {name} gives is not known")
            if context is None:
                return FAILED
            node = Node(context._side("Input"), context._side("Output"), list(context.attrs))
            return make_call(_FUNCTIONS[name], self.name, node, context.platform.products)

        return Reference([Native(call, tolerant=name not in _FUNCTIONS)])

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return self.field(name).get().invoke(arguments)


_FUNCTIONS: dict[str, Kind] = {"tiling": "tiling", "infer_shape": "infershape"}
_FAKERS: dict[str, Kind | None] = {
    **dict.fromkeys(("TilingContextFaker", "OpTilingContextBuilder"), "tiling"),
    **dict.fromkeys(("InferShapeContextFaker", "OpInferShapeContextBuilder"), "infershape"),
    **dict.fromkeys(("KernelRunContextFaker", "TilingParseContextFaker"), None),
}

FAKERS = Library(
    names={
        **{name: HandleType(name, lambda kind=kind: _Faker(kind)) for name, kind in _FAKERS.items()},
        "PlatFormInfos": HandleType("PlatFormInfos", _Platform),
        "OpImplRegistry::GetInstance": Native(_Implementation),
        "DefaultOpImplSpaceRegistryV2::GetInstance": Native(_Implementation),
    }
)
