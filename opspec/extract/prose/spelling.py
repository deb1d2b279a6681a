"""Cuts a passage into clauses, and tidies a clause for the lexer."""

import re
import unicodedata
from functools import lru_cache

from opspec.extract.prose.latex import plain_math
from opspec.extract.prose.lexer import PRODUCT_MARK

# A half-width full stop ends a clause unless it joins two names (`x.shape`), a number, or an ellipsis.
_CLAUSE = re.compile(
    r"(?:\$[^$]{1,2000}\$|[^。；;．.\n$]+|\$|(?<=[,，、(（或和与且])\n|\.{2,}|(?<=[A-Za-z\d_\])）])[.．](?=[A-Za-z\d_])"
    r"|(?<=^\d)\.|(?<=^\d\d)\.|(?<=\n\d)\.)+"
)
_LIST_LABEL = re.compile(
    r"^(?:[-*•>·]\s*(?![\d.=\s])|\d{1,2}[.、)]\s*(?![\d.]|或)|\(\d{1,2}\)\s*(?=\S{4})|(?:说明|注意|注):)+\s*"
)
_QUOTES = str.maketrans(dict.fromkeys("“”‘’'「」", '"') | {"【": "[", "】": "]", "`": "", "～": "~", PRODUCT_MARK: ""})
_ASIDE = re.compile(r"\((?:[^()\[\]]|\([^()]{0,80}\)|\[[^\[\]]{0,80}\]){1,200}\)")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_SPACE_BY_HAN = re.compile(r"(?<=[^\x00-\xff]) +|(?<! ) +(?=[^\x00-\xff])")
_HARMLESS = re.compile(
    r"\((?:(?:(?:全部|[均同]为)?(?i:B?FLOAT|U?INT)\d*[、或]?)+\)|(?<=标量\()|(?<=标量Tensor\()|参见|参考|详见|见|即|如|例如|表示|对应|默认|共|(?:\w*(?:非空|不为空|存在|提供|传入)|若|如果)\w{0,4}\))"
)
_QUALIFYING = re.compile(r"时|除|或|当|若|如果|场景|模式|可不|可以|可为|可选|也|不含|不包|仅.{0,20}支持\)|首层")
# Runs of words that the lexer would cut in the wrong place or take in the wrong sense, with what to read instead.
_RESPELLING_OF = {
    r"空\s*(?:[Tt]ensor(?:[Ll]ist)?|[Aa]rray)": "空张量",
    r"[、,和或及\s]+(?:workspaceSize|executor)(?![A-Za-z])": "",
    r"个(?=数[值据字])": "个 ",
    r"(?<=的)数(?=必须|需|应)": "值",
    r"[一二两三四五六七八九\d]种(?=dtype|数据类型|类型|格式)": " ",
    r"不(?=等于)": "不 ",
    r"(?<=满足)(?:以下|如下)(?:关系|条件)?:(?=.)": "",
    r"(?:为|是)必选(?:输入|参数|输出)?(?=,|$)|必选(?=且)": "必传",
    r"[(]包含[)]|被填充的": "",
    r"无(?=可选输入|[A-Za-z]\w*时)": "没有",
    r"可以?由(?=[^,]*共同广播(?:得到)?$)": "为",
    r"共同广播(?:得到)?$": "广播后的shape",
    r"空间(?=大小)|平台的?(?=支持的?范围)|(?<=配置)值(?=为)": "",
    r"(?<=[数度型状式])\((?i:rank|dims?|dtype|shape|format)\)": " ",
    r"(?<=[A-Za-z0-9_])(?:[为是](?=shape[为=])|(?:必须|需要?)?满足(?=(?:rank|ndim)\s*[<>≥≤]))": "的",
    r"(?<=维)的?任意(?:shape|形状)|作为合法输入|(?<=[A-Za-z0-9])型(?![号])": " ",
    r"最大(?=维度数?(?:超过|大于|不超过|不大于))|合理的?(?=维度范围|范围)|(?:指定|中)的轴(?=不?能?重复)": "",
    r"(?:(?<=不在)合法|(?<=超出)取值)(?=范围[(\[])": "",
    r"(?<=第)一个": "一 个",
    r"(?<=中)有值(?=[小大不等])": "存在元素",
    r"(?<=不能)推导出数据类型$": "推导",
    r"(?<=[A-Za-z0-9]的)列数": "最后一维",
    r"(?<=[A-Za-z0-9]的)dimNum(?![A-Za-z0-9_])": "维数",
    r"支持(?:包含)?的最大[Tt]ensor个数[为是]": "的个数不超过",
    r"同时(?:存在|传入|提供|不?为空|非空)或者?同时(?:不存在|不传入?|不提供|不?为空|非空|缺省)": "同时传入",
    r"(?<=[的与和])in_channels(?=维度)": "C",
    r"非batch\s?(?:size)?维度": "非首维",
    r"(?<=外)合轴后的?shape": "的维度乘积",
    r"合轴后的?shape": "的元素个数",
    r"(?:必须|需要)(?:输入|输出|传参)(?=,|$)": "必传",
    r"不(?:允许|能|可以?)输入(?=,|$)": "不能传入",
    r"存在输入(?=时)": "存在",
    r"正向的?(?=输入\s*[A-Za-z]|[A-Za-z])(?!输入\s*shape)": "",
}
_RESPELT = re.compile("|".join(f"({pattern})" for pattern in _RESPELLING_OF))
_RESPELLINGS = ["", *_RESPELLING_OF.values()]
_DEFINITION = re.compile(r"\((?:其中)?[A-Za-z]\w*(?:为|指|是|表示)[^(),]{1,30}\)$", re.ASCII)
_BRACKETED_NAMES = re.compile(r"^\((\w+(?:、\w+)+)\)(?=的)|(?<=输[入出][Tt]ensor)\((\w+)\)", re.ASCII)
_SPELT_OUT = re.compile(r"^[^,(]{1,20}不合法\(([^()]+)\)$")  # dim不合法(…、…): the brackets hold the failures
_CASE_NAMES = re.compile(
    r"\([^(),]{1,12}(?:模式|场景)\)(\s*或[^(),]{1,12})\([^(),]{1,12}(?:模式|场景)\)"
)  # 2维(…)或3维(…)
_NUMBERED_DIM = re.compile(r"(?<![A-Za-z0-9_])dim(\d)(?![A-Za-z0-9_])")
_RANK_AS_D = re.compile(r"(?<![A-Za-z0-9_*])(\d)-?[Dd](?![A-Za-z0-9_*])")
_LONE_ARTICLE = re.compile(r"(?<=后)一个(?=[维轴元数值])|(?<![第某意何])一个(?=元素|值|数|维度|[Tt]ensor$)|(?<=有)一个")


@lru_cache(maxsize=1 << 14)
def split_clauses(text: str) -> tuple[tuple[str, int, bool], ...]:
    """Each clause, how many lines down it starts, and whether a semicolon ties it to the one before."""
    clauses = []
    end = line = 0
    for match in _CLAUSE.finditer(text):
        gap = text[end : match.start()]
        line += gap.count("\n")
        if clause := match[0].strip():
            clauses.append((clause.replace("\n", ""), line, gap.strip() in (";", "；")))
        line += match[0].count("\n")
        end = match.end()
    return tuple(clauses)


@lru_cache(maxsize=1 << 14)
def evened(clause: str) -> str:
    """With one spelling for punctuation, spaces, quotes and formulas, and without a list label."""
    text = unicodedata.normalize("NFKC", clause).translate(_QUOTES)
    text = _LIST_LABEL.sub("", plain_math(text) if "$" in text else text)
    return _SPACE_BY_HAN.sub("", text) if " " in text else text


@lru_cache(maxsize=1 << 14)
def normalised(clause: str) -> str:
    """Also with one spelling for ranks and empty tensors, and without harmless asides."""
    text = evened(clause)
    if spelt_out := _SPELT_OUT.match(text):
        text = spelt_out[1].replace("、", ",或")
    if "(" in text:
        text = _BRACKETED_NAMES.sub(r" \1\2 ", text)
        text = _DEFINITION.sub(lambda aside: "," + aside[0][1:-1], text)
        text = _ASIDE.sub(_aside, _CASE_NAMES.sub(r"\1", text))
    text = _RESPELT.sub(lambda match: _RESPELLINGS[match.lastindex or 0], text)
    text = _RANK_AS_D.sub(r"\1维", _NUMBERED_DIM.sub(r"\1轴", text))
    return _LONE_ARTICLE.sub("1个", text).strip(" ,")


def _aside(match: re.Match[str]) -> str:
    """Brackets around Chinese words hold a remark. One that may qualify its phrase leaves a word that stops it."""
    aside = match[0]
    if not _HAN.search(aside):
        return aside
    return "?" if _QUALIFYING.search(aside) and not _HARMLESS.match(match.string, match.start()) else " "
