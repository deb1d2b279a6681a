"""`op::fp16_t` and `op::bfloat16`."""

import math

from opspec.sources.cann.run import out_of_view
from opspec.sources.language import operators
from opspec.sources.language.numbers import F32
from opspec.sources.language.types import CONSTRUCTED, FLOAT, ValueType
from opspec.sources.language.values import Copyable, Reference, Unknown, Value


class Half(Copyable):
    """It computes as a `float`."""

    def __init__(self, kind: "HalfType", value: Value) -> None:
        self.type, self.value = kind, value

    def field(self, name: str) -> Reference:
        return Reference([out_of_view("the bits of a 16-bit number")])

    def operate(self, symbol: str, other: Value, reflected: bool) -> Value:
        return operators.operate(symbol, *((other, self.value) if reflected else (self.value, other)))

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return self.value if name in ("operator cast", "toFloat") else super().call_method(name, arguments)


class HalfType(ValueType):
    def __init__(self, name: str, digits: int, least_exponent: int, largest: float) -> None:
        super().__init__(name)
        self.digits, self.least_exponent, self.largest = digits, least_exponent, largest

    def construct(self, arguments: list[Value]) -> Value:
        value = FLOAT.construct(arguments)
        if isinstance(value, Unknown) or not math.isfinite(value):
            return Half(self, value)
        step = 2.0 ** (max(math.frexp(value)[1], self.least_exponent) - self.digits)
        rounded = round(value / step) * step
        return Half(self, F32(rounded) if abs(rounded) <= self.largest else Unknown(f"{self.name} overflows"))

    def fit(self, value: Value) -> int:
        return CONSTRUCTED if isinstance(value, int | float) else super().fit(value)


FP16 = HalfType("fp16_t", 11, -13, 65504.0)
BF16 = HalfType("bfloat16", 8, -125, (2 - 2.0**-7) * 2.0**127)
