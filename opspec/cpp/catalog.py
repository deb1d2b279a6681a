"""The catalogue's facts as C++: `opspec/catalog.h`, and the names that it gives them."""

from collections.abc import Callable, Iterable

from opspec.catalog import promotion
from opspec.catalog.codes import CODE_NAMES, CODES
from opspec.catalog.dtypes import DTYPES, ITEM_SIZES, dtypes_of
from opspec.catalog.formats import FORMATS, PUBLIC_FORMATS
from opspec.catalog.products import FIRST_PRODUCTS, PRODUCTS
from opspec.cpp.layout import INDENT, Group, braced, statement

_PRIMARY_FORMAT_BITS = 0xFF
_NAMED = {info.value: name for name, info in DTYPES.items()}
_BY_VALUE = [_NAMED.get(value, "undefined") for value in range(max(_NAMED) + 1)]  # the values have a gap


def dtype_constant(name: str) -> str:
    return f"DT_{DTYPES[name].enumerator}"


def format_constant(name: str) -> str:
    return f"FORMAT_{name}"


def format_value(name: str) -> int:
    """As `GetPrimaryFormat` gives it."""
    return FORMATS[name].value & _PRIMARY_FORMAT_BITS


def product_constant(product: str) -> str:
    return f"Product::{product.upper()}"


def product_value(product: str | None) -> int:
    return list(PRODUCTS.ids).index(product) + 1 if product and product in PRODUCTS else 0


def status_constant(code: int) -> str:
    """CANN's own names are macros, so ours must differ from them."""
    if code not in CODE_NAMES:
        return str(code)
    return "STATUS_" + CODE_NAMES[code].removeprefix("ACLNN_").removeprefix("ERR_")


def catalog_header() -> str:
    products = [f'{INDENT}APPLY({product.upper()}, "{product}")' for product in FIRST_PRODUCTS]
    # A part comes before its series, whose id starts its own.
    later = sorted((product for product in PRODUCTS.ids if product not in FIRST_PRODUCTS), key=len, reverse=True)
    chips = [f'{INDENT}APPLY({product.upper()}, "{product}")' for product in later]
    private = [name for name, info in FORMATS.items() if info.private]
    real = dtypes_of("bool", "signed", "unsigned", "float")
    sizes = braced(str(ITEM_SIZES.get(name, 0)) for name in _BY_VALUE)
    sections = [
        "// Status codes, products, dtypes and formats, numbered as in CANN, and the promotion and casting tables.\n"
        "#ifndef OPSPEC_CATALOG_H_\n#define OPSPEC_CATALOG_H_",
        "#include <cstdint>",
        " \\\n".join(["#define OPSPEC_FOR_EACH_PRODUCT(APPLY)", *products]),
        "// The products that only a chip's full name tells, by how that name starts.\n"
        + " \\\n".join(["#define OPSPEC_FOR_EACH_CHIP(APPLY)", *chips]),
        "namespace opspec {",
        "using Status = int32_t;\n"
        + "\n".join(f"constexpr Status {status_constant(code)} = {code};" for code in CODES.values()),
        _enum("class Product", ["UNKNOWN", *(product.upper() for product in PRODUCTS.ids)]),
        _enum("DtypeId : int32_t", (f"{dtype_constant(name)} = {info.value}" for name, info in DTYPES.items())),
        _enum("FormatId : int32_t", (f"{format_constant(name)} = {format_value(name)}" for name in FORMATS)),
        "namespace detail {",
        _names("Product", {"Product::UNKNOWN": "unknown"} | {product_constant(name): name for name in PRODUCTS.ids}),
        _names("DtypeId", {dtype_constant(name): name for name in DTYPES}),
        _names("FormatId", {format_constant(name): name for name in FORMATS}),
        _test("IsReal", "DtypeId", (dtype_constant(name) for name in DTYPES if name in real)),
        _test("IsPublicFormat", "FormatId", (format_constant(name) for name in FORMATS if name in PUBLIC_FORMATS)),
        _test("IsPrivateFormat", "FormatId", map(format_constant, private)),
        f"constexpr int32_t DTYPE_COUNT = {len(_BY_VALUE)};\n"
        "using DtypeTable = uint8_t[DTYPE_COUNT][DTYPE_COUNT]; // by the values of two dtypes",
        statement(sizes, 0, "inline constexpr uint8_t ITEM_SIZES[DTYPE_COUNT] = ") + " // in bytes, or 0",
        _table("PROMOTION", lambda *pair: DTYPES[promotion.promote(*pair) or "undefined"].value),
        _table("SCALAR_PROMOTION", lambda *pair: DTYPES[promotion.promote_scalar(*pair) or "undefined"].value),
        _table("CASTABLE", lambda *pair: int(promotion.castable(*pair))),
        "} // namespace detail\n} // namespace opspec",
        "#endif // OPSPEC_CATALOG_H_\n",
    ]
    return "\n\n".join(sections)


def _enum(declaration: str, members: Iterable[str]) -> str:
    return "\n".join([f"enum {declaration} {{", *(f"{INDENT}{member}," for member in members), "};"])


def _names(type_name: str, names: dict[str, str]) -> str:
    cases = (f'{INDENT * 2}case {constant}: return "{name}";' for constant, name in names.items())
    opening = f"constexpr const char* NameOf({type_name} id)\n{{\n{INDENT}switch (id) {{"
    return "\n".join([opening, *cases, f"{INDENT}}}\n{INDENT}return nullptr;\n}}"])


def _test(function: str, type_name: str, constants: Iterable[str]) -> str:
    condition = Group("", [f"id == {constant}" for constant in constants], " ||")
    return f"constexpr bool {function}({type_name} id)\n{{\n{statement(condition, 1, 'return ')}\n}}"


def _table(name: str, cell: Callable[[str, str], int]) -> str:
    rows = (f"{INDENT}{{{','.join(f'{cell(row, column):2}' for column in _BY_VALUE)}}}, // {row}" for row in _BY_VALUE)
    return "\n".join([f"inline constexpr DtypeTable {name} = {{", *rows, "};"])
