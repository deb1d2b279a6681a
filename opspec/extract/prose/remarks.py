"""Recognises text that states no constraint: descriptions, defaults, advice, behaviour and determinism notes."""

import re
from functools import lru_cache


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# The whole clause, and whatever it leads into, is information.
_INFORMATION = _any(
    r"确定性|Batch一致性|计算一致性|强一致性",
    r"^(?:无|暂无|无约束|无特殊约束|不涉及|None)$",
    r"^(?:边界值|特殊值|精度|性能|内部计算|计算精度)[^,:]{0,8}(?::|$)",
    r"^(?:举例|示例|例如|比如|例子|样例|e\.g)",
    r"技术支持|日志信息|超时|返回状态码|精度要求|精度无误差|不保序",
    # These repeat the product table or the required column, or point at rules that stand elsewhere.
    r"^(?:当前)?(?:平台|产品型号|处理器)(?:不支持$|不在支持)|^不支持的(?:产品|平台)|^API(?:内部|调用)",
    r"^(?:如果)?(?:必选|传入指针类型)(?:参数|入参)(?:传入的)?是空指针$|^硬件平台不在支持",
    r"^(?:如果)?传入(?:的|参数[是中]?的?)(?:必[选传]|指针类型|非可选)[^是为]*(?:且)?[是为]空指针",
    r"^[^,:或]*(?:或[^,:或]{1,24})?(?<!格式)(?:不满足|不符合)(?:对应|上述)?(?:shape)?(?:参数说明中?的?)?(?:约束|校验条件|条件|要求|约束要求|约束条件)$",
)
# From this phrase to the end of the clause, the text advises or illustrates.
REST_IS_INFO = _any(
    r"^[^,:]{0,12}?(?:建议|推荐|常用|通常|典型|一般)",
    r"^(?:例如|比如|举例|示例|如\W|即(?!使))",
    r"^[^,:]{0,12}(?<![可能法])转[换化][为成到][^,]*(?:计算|运算)",
)
_ADVICE_SIGN = re.compile("[建推常典般如例即转]")
# What comes out, which can be worded just like a demand on an output.
BEHAVIOUR = _any(r"(?:输出|结果|返回)\w{0,12}?(?:也|恒|均)?(?:为|是)\W?(?:NaN|Inf|空张量|空$|0(?![维-])|-?1(?![维-]))")
# A phrase that is about something other than what a caller must pass.
_REMARK = _any(
    r"^[^,:]{0,6}(?:默认|缺省)",
    r"公式|^(?:用于|用来|表示|代表|指定|对应|控制|决定|是否|即|待)",
    r"^[^,]{1,24}(?:表示|代表|对应)(?!.*(?:必须|需|一致|相同|相等))",
    r"^(?:可选|必选|预留|保留)(?:输入|输出)?(?:参数|属性)?$|^(?:Host|Device)侧",
    r"不生效|无效|无意义|忽略|不参与|不做处理|不处理|不影响|无作用|不使用|未使用|不启用|视为|等价|等同于|不校验|不做校验",
    r"转[换化成为].*(?:计算|运算)|[升降]精度|内部|kernel|tiling|框架|自动|溢出|饱和|截断|精度|性能|误差|共享.{0,8}(?:内存|存储|地址)|原地|inplace",
    BEHAVIOUR.pattern,
    r"传播|直接返回|申请(?:额外)?空间",
    r"^(?:具体|详细)?\w{0,8}(?:详见|参见|参考|见)|^支持(?:动态(?:shape|rank)|.*(?:图模式|单算子|训练|推理))",
    r"^(?:否则)?.{0,12}(?:报错|校验失败|调用失败|返回错误)$",
    r"^(?:算子)?(?:不支持|不做|不进行|不涉及|无|张量之?间[不无])(?:任何|隐式|混合)?(?:广播|broadcast|类型转换|类型提升|类型推导|数据类型)",
    r"^(?:当前|目前)?(?:版本)?暂?不支持$|^当?不(?:需要|使用)$|^(?:acl)?(?:tensor|scalar)(?:类型|变量)?\*?$|^支持(?:将|使用|多种)|^[A-Z][A-Z0-9_]{5,}$",
    r"是否|保持输入|可选(?:输入|输出|参数)$|^任意维$|(?:接口|内部|执行器?|初始化|过程|创建\w*|拷贝.{0,8})(?:执行)?(?:失败|异常|错误)$",
    r"^(?:采用|使用|按).*(?:模式|计算|处理|实现)$",
)
# In a description, only these words suggest a constraint. The first kind is worth parsing; the second, left
# unparsed, is worth reporting.
_MAY_CONSTRAIN = _any(
    r"须|需|要求|支持|不能|不可|不得|只能|仅|一致|相同|相等|一样|范围|于|超过|shape|形状|维|标量|scalar|倍|整除|[<>=≥≤∈]",
    r"非负|正整数|正数|偶数|长度|个数|取值|类型|dtype|格式|为空|空指针|同|rank|size|\d-?D|元素|当|若|如果|时|:|：|之间|方阵",
)
_CONSTRAINS = _any(
    r"须|需(?!要(?:进行|被|做|更新|计算|填充|的))|要求|支持|不能|不可|不得|只能|一致|相同|相等|范围|大于|小于|超过",
    r"(?:shape|形状|维度|长度|个数|取值)\s*[为是=:(\[]|倍数|整除|[<>≥≤∈]",
)
# An unread phrase with one of these may be a condition on what follows it.
GOVERNS = _any(r"当(?!前)|若|如果|时$|时[^间]|场景|模式|情况|对于|针对|除|下$|仅在|aclnn|路径|^在|只有")
# An unread phrase with one of these may be an exception to what precedes it.
QUALIFIES = _any(r"^(?:或|但|也|还可|亦|除非|另外?也)|可以?不存在|除外|例外|可省略")
# A phrase that allows more than the clause has said so far.
WIDENS = _any(r"也(?:可以?|允许)(?:为|是|等于|取)|除外$|(?<!不)支持越界|^但.*(?<!不)(?:支持|可以|允许)")
MERELY_ADVISED = _any(r".*(?:精度|性能)")  # after 否则
CALLERS_DUTY = _any(
    r"(?:调用方|调用者|用户|使用者|上层|框架)(?:侧)?(?:需|应|须|必须|自行|保证|确保|负责)",
    r"(?:不|未)(?:做|进行|作)?(?:\w{0,4})(?:校验|检查)|未定义",
)
_ERROR_SIGN = re.compile("报错|返回|失败|拦截")
_ERROR_ENDING = re.compile(
    r"(?:时)?,?(?:则|会|将|算子|接口|直接)*(?:报错|返回\s*(?:\d{6}|ACLNN_ERR\w+|错误)|校验失败|拦截)$"
)


# The lead-in of a list of failures.
_INTRODUCES_FAILURES = _any(r"(?:以下|如下|下列)(?:场景|情况)时?会?(?:报错|出错)")
# The lead-in of a list whose labels are all the values that a parameter may have.
INTRODUCES_OPTIONS = _any(r"(?:枚举值|可选值|支持的?(?:取值|模式|值)|取值)(?:如下|包括|有)(?:所示)?[:：]?$")


@lru_cache(maxsize=1 << 14)
def may_constrain(description: str) -> bool:
    return bool(_MAY_CONSTRAIN.search(description))


@lru_cache(maxsize=1 << 14)
def is_information(clause: str) -> bool:
    return bool(_INFORMATION.search(clause))


def introduces_failures(clause: str) -> bool:
    return "错" in clause and bool(_INTRODUCES_FAILURES.search(clause))


def may_advise(clause: str) -> bool:
    """A quick test before `REST_IS_INFO` is tried on each phrase."""
    return bool(_ADVICE_SIGN.search(clause))


def is_heading(text: str) -> bool:
    """Whether the head of a list, which lacks its colon, names a topic or a case rather than saying something."""
    return not text.endswith(":") and (not _CONSTRAINS.search(text) or text.endswith(("要求", "范围", "一致性")))


@lru_cache(maxsize=1 << 14)
def is_remark(phrase: str, in_description: bool) -> bool:
    if in_description and not _CONSTRAINS.search(phrase):
        return True
    return bool(_REMARK.search(phrase))


def without_error_ending(clause: str) -> tuple[str, bool]:
    """`若x为空，则报错` states a failure, wherever it stands."""
    ending = _ERROR_ENDING.search(clause, max(0, len(clause) - 40)) if _ERROR_SIGN.search(clause) else None
    if ending is None or "否则" in clause or "不满足" in clause[ending.start() - 8 :]:
        return clause, False
    return clause[: ending.start()], True
