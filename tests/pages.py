"""Small pages for tests."""

HEADER = "参数名 | 输入/输出/属性 | 描述 | 数据类型 | 数据格式"
PRODUCTS = """\
| 产品 | 是否支持 |
|---|---|
| <term>Ascend 950PR&950DT系列产品</term> | √ |
| <term>Atlas A2系列产品</term> | √ |
| <term>Atlas推理系列产品</term> | × |"""


def pipe_table(header, *rows):
    """Each row is its cells with ` | ` between them."""
    return "\n".join(f"| {line} |" for line in (header, " | ".join(["---"] * len(header.split("|"))), *rows))


def readme(*rows, notes="", constraints="", products=PRODUCTS, header=HEADER):
    return f"""# Demo

## 产品支持情况

{products}

## 功能说明

- 算子功能：示例。

## 参数说明

{pipe_table(header, *rows) if rows else ""}

{notes}

## 约束说明

{constraints}
"""


def line_of(text, fragment):
    return text[: text.index(fragment)].count("\n") + 1
