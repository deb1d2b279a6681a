"""The words that the grammar knows. To teach it a synonym, add the word to its line here."""

from typing import Literal, NamedTuple

Class = Literal[
    # Found by the lexer rather than listed below.
    "param", "symbol", "number", "string", "dtype", "format", "product", "unknown", "end",
    # Structure.
    "and", "or", "comma", "also", "colon", "if", "when", "scenario", "then", "otherwise", "not", "only", "extra", "may",
    "is", "has", "support", "(", ")", "[", "]", "{", "}", ".", "...", "|", "to",
    # Nouns.
    "aspect", "axis", "ordinal", "last", "first", "front", "back", "rest", "except", "outside", "every", "some",
    "together", "role", "this", "tensor", "count", "numeral", "function", "constant", "bool", "family", "channel",
    # Predicates.
    "compare", "operator", "same", "broadcast", "promote", "cast", "after", "relation", "range", "listed", "adjective",
    "multiple", "divides", "by", "than", "more", "or_more", "half", "corresponding",
    "remove", "middle", "thereupon", "failed", "tail",
]  # fmt: skip


class Word(NamedTuple):
    kind: Class
    value: str = ""


# Words that change nothing in a claim. Whether a phrase holds a "must" is read from its text.
NOISE = """
的 地 得 了 其 它 它们 该 都 均 皆 也 还 则需 就 会 应 应该 应当 须 需 需要 必须 必需 要 要求 务必 保持 保证 确保
完全 严格 相互 互相 彼此 当前 目前 暂 暂时 现 现在 现阶段 当前版本 本版本 首版 算子 本算子 该算子 接口 本接口 该接口
进行 做 作 执行 经过 经 通过 中 里 里面 内部 其中 当中 之中 上 参数 属性 变量 指定 指定的 给定 所指定 所在 传入的
可选 必选 一个 一种 之一 其一 固定 恒 始终 本身 自身 具体 指针 两者 二者 三者 四者 调用方 调用者 用户 自行 使用者
具有 拥有 构成 信息 形式 模式值 即可 注意 注 同样 完成 为止 而且还 所有的 Host侧 Device侧 host侧 device侧 计算
风格 二者的 自己 来 去 最终 分别都
"""

_WORDS: dict[Word, str] = {
    Word("and"): "与 和 及 以及 跟 、 &",
    Word("and", "同"): "同 同于",
    Word("or"): "或 或者 或是 ||",
    Word("comma"): ",",
    Word("also"): "且 并且 而且 并 同时需要 同时需 而 &&",
    Word("colon"): ":",
    Word("if"): "当 如果 若 如 假如 倘若 对于 针对 若是",
    Word("when"): "时 的时候 的话",
    Word("thereupon"): "此时 这时 该场景下 此场景下 这种情况下",
    # Not in the grammar, but listed so that their first characters are not taken for words that are.
    Word("unknown"): (
        "合并 并行 并发 进而 从而 而非 正则 正态 正弦 正交 正向 前向 实际 正确 正常 负责 如下 下标 向下 下限 "
        "下采样 下降 下发 下列 下述 下表 上述 上表 上下 向上 同步 其实 可能 对应关系 时间 时序 值得"
    ),
    Word("failed"): "失败",
    Word("middle"): "中间",
    Word("tail"): "后几维 最后几维 后面几维",
    Word("scenario"): "下 场景 场景下 场景中 情况 情况下 模式 模式下 条件下",
    Word("then"): "则 那么",
    Word("otherwise"): (
        "否则 反之 其他情况 其它情况 其余情况 其他场景 其它场景 其余场景 其他情况下 其余情况下 其他场景下"
    ),
    Word("not"): "不 未 没 没有 无法 非 禁止 不得 不再",
    Word("only"): "仅 只 仅仅 仅限 仅限于",
    Word("extra"): "额外 还额外 新增",
    Word("may"): "可 可以 能 能够 允许",
    Word("is"): (
        "为 是 同为 落在 成 成为 在 处于 位于 属于 满足 符合 遵循 取 设为 设置为 设置 置为 配置为 形如 表示为 "
        "可表示为 可表达为 限制为 限制在 使用 采用 按 ∈"
    ),
    Word("is", "given"): "传 传入 提供 填",
    Word("is", "means"): "表示 代表 指 指的是",
    Word("has"): "存在 有 含 含有 包含 出现",
    Word("support"): "支持 接受 接收",
    Word("to"): "到 至 ~ 向 往",
    # What a noun phrase is about.
    Word("aspect", "dtype"): "数据类型 类型 数值类型 元素类型 元素数据类型",
    Word("aspect", "format"): "数据格式 格式 数据排布 排布格式 数据排布格式",
    Word("aspect", "shape"): "形状 数据形状 尺寸 形",
    Word("aspect", "rank"): "维数 维度数 维度数量 维度个数 维度数目 秩 轴数 总维度数 总维度 阶数 维度总数",
    Word("aspect", "numel"): (
        "元素个数 元素数量 元素数 元素总数 总元素数 总元素个数 元素总个数 元素总量 数据个数 元素数目 总长度 "
        "元素的个数 元素的数量"
    ),
    Word("aspect", "count"): "个数 数量 数目 参数个数 列表长度 数组长度",
    Word("aspect", "size"): "大小 长度 轴长",
    Word("aspect", "value"): "值 取值 数值 元素 元素值 元素取值 数据 索引值 索引 可选值 枚举值 传入值 输入值 数组元素",
    Word("aspect", "abs"): "绝对值",
    Word("aspect", "maximum"): "最大值",
    Word("aspect", "minimum"): "最小值",
    Word("aspect", "sum"): "之和 总和",
    Word("aspect", "product"): "之积 乘积",
    Word("axis", "维度"): "维度 数据维度",
    Word("axis", "维"): "维",
    Word("axis", "轴"): "轴",
    Word("ordinal"): "第",
    Word("ordinal", "back"): "倒数第",
    Word("last"): "最后 尾 末 末尾 最末 最内 最低",
    Word("first"): "首 最高 最外",
    Word("front"): "前 前面",
    Word("back"): "倒数 后面",
    Word("rest"): "其余 其他 其它 剩余 剩下 前置 前导",
    Word("except"): "除 除了 除去",
    Word("outside"): "外 之外 以外",
    Word("remove"): "去掉 去除 剔除 剔除掉 删除 移除 去除掉",
    Word("every"): "所有 每 每个 每一 每一个 各 各个 全部 全 任意",
    Word("some"): "某 某个 某一 某一个 任一 任何 任何一个 任意一个 其中一个 其中之一 至少一个",
    Word("together"): "同时",
    Word("corresponding"): "对应 相应",
    Word("role", "input"): "输入 入参 输入参数 计算输入",
    Word("role", "output"): "输出 出参 输出参数 计算输出",
    Word("this"): "该参数 此参数 本参数 该输入 该输出 该属性 该值 该张量",
    Word("tensor"): "张量 数组 列表 张量列表",
    Word("count"): "个 根 种 项 组",
    Word("channel"): "通道 通道数",
    Word("half"): "一半 二分之一",
    Word("family", "float"): "浮点 浮点型 浮点数 浮点类型",
    Word("family", "integer"): "整型 整数 整数类型 整形",
    Word("family", "complex"): "复数 复数类型 复数型",
    Word("family", "natural"): "自然数",
    Word("family", "real"): "实数 实数类型",
    Word("dtype", "bool"): "布尔 布尔型 布尔类型",
    Word("constant", "inf"): "∞ 无穷 无穷大 正无穷",
    # What is said of it.
    Word("compare", ">"): "大于 超过 高于 多于 >",
    Word("compare", "beyond"): "超出",
    Word("compare", "<"): "小于 低于 少于 <",
    Word("compare", ">="): "大于等于 大于或等于 大于或者等于 至少 最少 最小 >= ≥ ⩾",
    Word("compare", "<="): "小于等于 小于或等于 小于或者等于 至多 最多 最大 最高支持 上限 <= ≤ ⩽",
    Word("compare", "=="): "等于 = ==",
    Word("compare", "!="): "!= ≠",
    Word("or_more", ">"): "以上",
    Word("or_more", ">="): "及以上 或以上",
    Word("or_more", "<"): "以下",
    Word("or_more", "<="): "及以下 或以下 以内",
    Word("operator", "+"): "+ 加 加上",
    Word("operator", "-"): "- 减 减去 − –",
    Word("operator", "*"): "* × · 乘 乘以 ∗",
    Word("operator", "/"): "/ 除以 ÷",
    Word("operator", "//"): "//",
    Word("operator", "%"): "%",
    Word("operator", "^"): "^ **",
    Word("same"): "一致 相同 相等 一样 等同 相符 统一",
    Word("same", "match"): "匹配",
    Word("same", "differ"): "不同 相异 不等",
    Word("broadcast"): "广播 扩展",
    Word("promote"): "推导 互推导 类型推导 数据类型推导 类型提升 提升",
    Word("cast"): "转换 转化 转 互转换 类型转换 数据类型转换",
    Word("after"): "后 之后 以后 出 出来 得到 所得 结果",
    Word("relation"): "限制 约束 机制 运算 关系 规则 原则 条件 操作 要求的关系",
    Word("range"): "范围 区间 开区间 闭区间 有效值 值域 范围内 范围之内 范围中 区间内 之间 间 内 之内",
    Word("listed"): "支持的范围 支持范围 支持的取值范围 支持的数据类型范围 支持的类型范围",
    Word("listed", "dtype"): "支持的数据类型 支持的类型 支持的输入类型 支持的输入数据类型",
    Word("listed", "valid"): "合法范围 有效范围 有效取值范围 合法取值范围 指定的取值范围 当前支持的值 合法",
    Word("multiple"): "倍",
    Word("multiple", "of"): "倍数 整数倍 整倍数",
    Word("multiple", "aligned"): "对齐",
    Word("divides"): "整除",
    Word("by"): "被 由 根据",
    Word("than"): "比",
    Word("more", "+"): "多 大",
    Word("more", "-"): "少 小",
    Word("adjective", "null"): "空指针",
    Word("adjective", "void"): "空",
    Word("adjective", "empty"): "空张量 空数组 空列表",
    Word("adjective", "given"): "有值",
    Word("adjective", "required"): "必传 必填",
    Word("adjective", "scalar"): "标量",
    Word("adjective", "single"): "单元素 单个元素",
    Word("adjective", "vector"): "向量",
    Word("adjective", "matrix"): "矩阵",
    Word("adjective", "square"): "方阵",
    Word("adjective", "contiguous"): "连续 连续排布 连续存储 连续内存布局",
    Word("adjective", "private"): "私有 私有格式",
    Word("adjective", "even"): "偶数",
    Word("adjective", "odd"): "奇数",
    Word("adjective", "positive"): "正 正数 正值",
    Word("adjective", "negative"): "负 负数 负值",
    Word("adjective", "ascending"): (
        "非递减 单调非递减 单调不减 递增 单调递增 升序 非递减顺序排列 升序排列 非降序 非递减序列 非递减数列"
    ),
    Word("adjective", "repeated"): "重复 指向同一个维度 指向同1个维度",
    Word("adjective", "distinct"): "唯一 互不相同 各不相同",
    Word("adjective", "overflow"): "越界",
    Word("."): ".",
    Word("..."): "... ⋯",
    Word("|"): "|",
    **{Word(bracket): bracket for bracket in ("(", ")", "[", "]", "{", "}")},
    **{Word("numeral", str(value)): spelt for value, spelt in enumerate(["零", "一", "二 两", *"三四五六七八九"])},
}  # fmt: skip

# Latin words, in lower case. A parameter of the same name takes precedence; see `lexer`.
_LATIN_WORDS: dict[Word, str] = {
    Word("aspect", "dtype"): "dtype type datatype dtypes",
    Word("aspect", "format"): "format",
    Word("aspect", "shape"): "shape shapes viewshape",
    Word("aspect", "rank"): "rank ndim shapedim dim dims",
    Word("aspect", "numel"): "numel",
    Word("aspect", "tensor_numel"): "shapesize",
    Word("family", "float8"): "fp8 float8",
    Word("family", "float4"): "fp4 float4",
    Word("family", "complex"): "complex",
    Word("aspect", "size"): "size length",
    Word("aspect", "count"): "len",
    Word("aspect", "abs"): "abs",
    Word("tensor"): "tensor tensors acltensor tensorlist acltensorlist scalarlist aclintarray",
    Word("adjective", "null"): "nullptr null",
    Word("adjective", "scalar"): "scalar",
    Word("adjective", "contiguous"): "contiguous",
    Word("broadcast"): "broadcast",
    Word("cast"): "cast",
    Word("channel"): "channel channels",
    Word("bool", "true"): "true",
    Word("bool", "false"): "false",
    Word("constant", "inf"): "inf infty",
    Word("constant", str(2**31 - 1)): "int32_max int_max maxint32",
    Word("constant", str(2**32 - 1)): "uint32_max",
    Word("constant", str(2**63 - 1)): "int64_max",
    Word("function", "ceil"): "ceil ceildiv ceil_div",
    Word("function", "floor"): "floor",
    Word("function", "min"): "min",
    Word("function", "max"): "max",
    Word("function", "sum"): "sum",
    Word("and"): "and",
    Word("or"): "or",
    Word("is"): "in",
}

WORDS = {spelling: word for word, spellings in _WORDS.items() for spelling in spellings.split()}
LATIN_WORDS = {spelling: word for word, spellings in _LATIN_WORDS.items() for spelling in spellings.split()}
