"""Specs in the style of attention, MoE and pooling pages: named values, layouts, alternatives and formulas."""

from tests.specs import make_spec


def by_layout(attribute, **branches):
    """`BNSD_TND="…"` is the value under either layout."""
    tests = {names: ", ".join(f'"{name}"' for name in names.split("_")) for names in branches}
    return (
        "".join(f"{value} if {attribute} in {{{tests[names]}}} else " for names, value in branches.items())
        + "unknown()"
    )


def _ranks(attribute, tensors, **ranks):
    return [
        f'{attribute} == "{layout}" implies rank({name}) == {rank}'
        for layout, rank in ranks.items()
        for name in tensors
    ]


ATTENTION = {
    "flash attention": make_spec(
        "query key value mask? pse? heads:int layout:string scale:float >out >softmaxMax",
        'layout in {"BSH", "SBH", "BSND", "BNSD"}',
        *_ranks("layout", ("query", "key"), BSH=3, SBH=3, BSND=4, BNSD=4),
        *(f"dtype({name}) in {{float16, bfloat16}}" for name in ("query", "key")),
        "dtype(mask) in {bool, uint8}",
        "shape(value) == shape(key)",
        "shape(out) == shape(query)",
        "heads > 0",
        "N1 == heads",
        'layout in {"BSH", "SBH"} implies shape(query)[2] % heads == 0',
        'layout in {"BSH", "SBH"} implies shape(key)[2] % D == 0',
        'layout in {"BSND", "BNSD"} implies shape(key)[3] == D',
        "B2 == B",
        "N1 % N2 == 0",
        "1 <= G <= 64",
        "1 <= B <= 2097152",
        "1 <= S2 <= 1048576",
        "16 <= D <= 512",
        "D % 16 == 0",
        "shape(mask) == [B, N1, S1, S2] or shape(mask) == [B, 1, S1, S2] or shape(mask) == [S1, S2]",
        "shape(pse) in {[B, N1, S1, S2], [1, N1, 1, S2]}",
        "shape(softmaxMax) == [B, N1, S1, 8]",
        "finite(scale) and scale > 0",
        where={
            "B": by_layout("layout", BSH_BSND_BNSD="shape(query)[0]", SBH="shape(query)[1]"),
            "B2": by_layout("layout", BSH_BSND_BNSD="shape(key)[0]", SBH="shape(key)[1]"),
            "S1": by_layout("layout", BSH_BSND="shape(query)[1]", SBH="shape(query)[0]", BNSD="shape(query)[2]"),
            "S2": by_layout("layout", BSH_BSND="shape(key)[1]", SBH="shape(key)[0]", BNSD="shape(key)[2]"),
            "N1": by_layout("layout", BSH_SBH="heads", BSND="shape(query)[2]", BNSD="shape(query)[1]"),
            "D": by_layout("layout", BSH_SBH="shape(query)[2] // heads", BSND_BNSD="shape(query)[3]"),
            "N2": by_layout("layout", BSH_SBH="shape(key)[2] // D", BSND="shape(key)[2]", BNSD="shape(key)[1]"),
            "G": "N1 // N2",
        },
    ),
    "packed sequences": make_spec(
        "query key qLens:int_list? kvLens:int_list? sink? layout:string >out",
        'layout in {"TND", "BSND"}',
        *_ranks("layout", ("query", "key"), TND=3, BSND=4),
        'layout == "TND" implies present(qLens) and present(kvLens)',
        'layout == "TND" implies ascending(qLens)',
        'layout == "TND" implies ascending(kvLens)',
        'layout == "TND" implies qLens[-1] == T1',
        'layout == "TND" implies kvLens[-1] == T2',
        'layout == "BSND" implies shape(key)[0] == B',
        'layout == "BSND" implies len(qLens) == B',
        'layout == "BSND" implies all(n <= shape(query)[1] for n in qLens)',
        "all(n >= 0 for n in qLens)",
        "len(kvLens) == B",
        "2 <= B <= 1024",
        "N1 % N2 == 0",
        "power_of_two(G)",
        "G <= 128",
        "D in {64, 128, 192}",
        "shape(key)[-1] == D",
        "shape(sink) == [N1]",
        "shape(out) == shape(query)",
        where={
            "B": by_layout("layout", BSND="shape(query)[0]", TND="len(qLens)"),
            "T1": by_layout("layout", TND="shape(query)[0]"),
            "T2": by_layout("layout", TND="shape(key)[0]"),
            "N1": by_layout("layout", BSND="shape(query)[2]", TND="shape(query)[1]"),
            "N2": by_layout("layout", BSND="shape(key)[2]", TND="shape(key)[1]"),
            "D": "shape(query)[-1]",
            "G": "N1 // N2",
        },
    ),
    "paged cache": make_spec(
        "query cache table? blockSize:int heads:int kvHeads:int lengths:int_list >out",
        "rank(query) == 4",
        "rank(cache) in {3, 4}",
        "dtype(cache) in {float16, int8}",
        "heads == shape(query)[1]",
        "kvHeads >= 1",
        "heads % kvHeads == 0",
        "heads / kvHeads <= 64",
        "rank(cache) == 3 implies shape(cache)[2] == kvHeads * D",
        "rank(cache) == 4 implies shape(cache)[1] == kvHeads and shape(cache)[3] == D",
        "D * itemsize(dtype(cache)) % 32 == 0",
        "present(table) implies Page == blockSize",
        "present(table) implies power_of_two(blockSize)",
        "present(table) implies 16 <= blockSize <= 512",
        "rank(table) == 2",
        "shape(table)[0] == B",
        "all(ceil(n / blockSize) <= shape(table)[1] for n in lengths)",
        "all(n > 0 for n in lengths)",
        "len(lengths) == B",
        "shape(out) == shape(query)",
        where={
            "B": "shape(query)[0]",
            "D": "shape(query)[3]",
            "Page": "shape(cache)[1] if rank(cache) == 3 else shape(cache)[2]",
        },
    ),
    "blocked weights": make_spec(
        "x weight bias? transposed:bool group:string >y",
        "rank(x) == 2",
        "rank(weight) == 2",
        "dtype(x) in {float16, int8, float32}",
        "format(weight) in {ND, FRACTAL_NZ}",
        "shape(x)[-1] * itemsize(dtype(x)) % 32 == 0",
        "shape(x)[1] == K",
        "format(weight) == FRACTAL_NZ implies len(storage_shape(weight)) == 4",
        "format(weight) == FRACTAL_NZ implies storage_shape(weight) == [ceil(N / 32), ceil(K / 16), 16, 32]",
        "strides(x)[-1] == 1",
        "N <= pow(2, 16) - 1",
        "shape(bias) == [N]",
        "shape(y) == Result",
        "0 < len(group) < 128",
        where={
            "K": "shape(weight)[1] if transposed else shape(weight)[0]",
            "N": "shape(weight)[0] if transposed else shape(weight)[1]",
            "Result": "[shape(x)[0], N]",
        },
    ),
    "pooling": make_spec(
        "x k:int s:int p:int up:bool levels:int zoom:float eps:float >y >zoomed >grid",
        *(f"rank({name}) == 3" for name in ("x", "y", "zoomed")),
        "k >= 2",
        "s >= 2",
        "0 <= p <= k / 2",
        "h + 2 * p >= k",
        "not up implies shape(y)[1] == floor((h + 2 * p - k) / s) + 1",
        "up implies shape(y)[1] == ceil((h + 2 * p - k) / s) + 1",
        "shape(y)[1] >= 3",
        "zoom > 1",
        "shape(zoomed)[1] == floor(h * zoom)",
        "1 <= levels <= 6",
        "shape(x)[2] == pow(2, levels)",
        "shape(grid) == [ceil(sqrt(h))]",
        "not is_nan(eps)",
        where={"h": "shape(x)[1]"},
    ),
}

_LAYOUTS = ("BSH", "SBH", "BSND", "BNSD", "NTD", "TND")


def random_attention(rng):
    """A spec that has valid calls in each of its layouts, put together from what attention pages say."""
    layouts = rng.sample(_LAYOUTS, rng.randint(2, 6))

    def dim(letter, tensor, **others):
        places = {one: f"shape({tensor})[{one.index(letter)}]" for one in layouts if letter in one}
        derived = {one: value for one in layouts for key, value in others.items() if key in one}
        return by_layout("layout", **derived | places)

    where = {
        "B": dim("B", "query", T="len(qLens)"),
        **{f"{letter}{n}": dim(letter, tensor) for letter in "STH" for n, tensor in ((1, "query"), (2, "key"))},
        "B2": dim("B", "key"),
        "N1": dim("N", "query", H="heads"),
        "N2": dim("N", "key", H="kvHeads"),
        "D": dim("D", "query", H="H1 // heads"),
        "D2": dim("D", "key", H="H2 // kvHeads"),
        "G": "N1 // N2",
    }
    packed = f"layout in {{{', '.join(repr(one) for one in layouts if 'T' in one) or repr('TND')}}}".replace("'", '"')
    always = [
        f"layout in {{{', '.join(map(repr, layouts))}}}".replace("'", '"'),
        *_ranks("layout", ("query", "key"), **{one: len(one) for one in layouts}),
        *("heads >= 1", "kvHeads >= 1", "N1 == heads", "N2 == kvHeads", "N1 % N2 == 0", "D2 == D"),
        "shape(out) == shape(query)",
    ]
    sometimes = [
        *("H1 % heads == 0", "H2 % kvHeads == 0", "B2 == B", "shape(value) == shape(key)", "power_of_two(G)"),
        rng.choice(["D in {64, 128, 512}", "D % 16 == 0", "D == 128", "D * itemsize(dtype(query)) % 32 == 0"]),
        f"{rng.choice([1, 1, 2, 8])} <= G <= {rng.choice([32, 64])}",
        *(f"1 <= {name} <= {rng.choice([256, 1024, 65536])}" for name in ("B", "S1", "S2", "T1", "N1")),
        "shape(mask) == [B, N1, S1, S2] or shape(mask) == [B, 1, S1, S2] or shape(mask) == [S1, S2]",
        "sparse in {2, 3} implies present(mask)",
        "sparse in {0, 1, 2, 3}",
        "sparse == 3 implies S1 <= S2",
        "shape(scale) in {[N2, D], [N2, 1, D], [1]}",
        "dtype(key) == int8 implies present(scale)",
        "dtype(key) != int8 implies dtype(key) == dtype(query)",
        "dtype(query) in {float16, bfloat16}",
        *(f"{packed} implies {claim}" for claim in ("present(qLens)", "ascending(qLens)", "ascending(kvLens)")),
        *("qLens[-1] == T1", "kvLens[-1] == T2", "len(qLens) == B", "len(kvLens) == B", "all(n <= S2 for n in kvLens)"),
        "shape(lse) == [B, N1, S1, 1]",
        "shape(lse) == [T1, N1, 1]",
    ]
    params = (
        "query key value mask? scale? qLens:int_list? kvLens:int_list? heads:int kvHeads:int sparse:int layout:string "
        ">out >lse?"
    )
    return make_spec(params, *always, *(rule for rule in sometimes if rng.random() < 0.7), where=where)
