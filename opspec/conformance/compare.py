"""Compare the values of a result with the reference's."""

import numpy as np

from opspec.conformance.arrays import Array


def value_difference(actual: Array, expected: Array, tolerance: float) -> str | None:
    """Words for how two arrays of one shape differ; None if they agree. NaN equals NaN."""
    with np.errstate(all="ignore"):
        # Rounded as the result must be, so that an overflow to infinity is expected too.
        expected = expected.astype(actual.dtype)
        if tolerance:
            wide = np.complex128 if "complex" in actual.dtype.name else np.float64
            actual, expected = actual.astype(wide), expected.astype(wide)
        close = np.isclose(actual, expected, tolerance, tolerance, equal_nan=True) if tolerance else actual == expected
    if np.all(close):
        return None
    wrong = np.argwhere(~np.asarray(close))
    first = tuple(int(index) for index in wrong[0])
    return (
        f"{len(wrong)} of {actual.size} elements differ from the reference by more than {tolerance:.3g}; "
        f"at {list(first)} it is {actual[first]}, expected {expected[first]}"
    )
