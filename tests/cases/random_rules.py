"""Seeded, well-typed rules over a fixed set of parameters."""

PARAMS = "x w? >y xs:tensor_list n:int k:int? dims:int_list p:float alpha:scalar flag:bool mode:string"

_GRAMMAR = {
    "T": ["x", "w", "y", "xs[0]", "xs[{I}]"],
    "D": ["dtype({T})", "dtype(alpha)", "float16", "int32", "promote({T}, alpha)"],
    "I": [
        *("n", "k", "2", "-1", "0", "9223372036854775807", "rank({T})", "numel({T})", "len(xs)", "len({L})"),
        *("{L}[{I}]", "({I} + {I})", "({I} - {I})", "({I} * {I})", "({I} // {I})", "({I} % {I})", "(-{I})"),
        *("ceil_div({I}, {I})", "abs({I})", "max({I}, {I})", "axis({I}, {I})", "product({L})"),
        *("({I} if {B} else {I})", "sum(rank(u) for u in xs)"),
    ],
    "F": ["p", "alpha", "0.5", "values({T})[{I}]", "({F} * {I})", "({I} / {F})", "min({F}, {I})", "(-{F})"],
    "L": [
        *("dims", "shape({T})", "shape({T})", "[{I}, {I}]", "{L}[1:]", "{L}[:{I}]", "({L} + {L})"),
        *("broadcast({L}, {L})", "reduced({L}, dims, flag)", "reduced({L}, {I}, True)"),
    ],
    "B": [
        *("flag", "present(w)", 'mode == "a"', "contiguous({T})", "is_public(format({T}))", "format({T}) != NCHW"),
        *("{I} <= {I}", "{I} == {I}", "{I} in {{1, {I}}}", "{I} not in {L}", "{F} > {F}", "{F} != {I}", "{L} == {L}"),
        *("{D} == {D}", "{D} in {{int8, bool}}", "castable({D}, {D})", "promotable({T}, {D})"),
        *("broadcastable({L}, {L})", "broadcasts_to({L}, {L})", "distinct({L})", "distinct_axes({L}, {I})"),
        *("ascending(values({T}))", "(not {B})", "({B} and {B})", "({B} or {B})", "({B} implies {B})"),
        *("({B} if {B} else {B})", "all(0 <= v < n for v in values({T}))", "any(d == n for d in {L})"),
        *("all(shape(t) == shape(y) for t in xs)", "all(dims[i] > k for i in range({I}))"),
    ],
}


def random_rule(random, symbol="B", depth=3):
    forms = _GRAMMAR[symbol] if depth else [form for form in _GRAMMAR[symbol] if "{" not in form]
    form = random.choice(forms)

    class Parts:
        def __getitem__(self, inner):
            return random_rule(random, inner, depth - 1)

    return form.format_map(Parts())
