// From a chip's full name, such as Ascend950PR_9599, to its product.
#ifndef OPSPEC_CHIPS_H_
#define OPSPEC_CHIPS_H_

#include <strings.h>

#include "catalog.h"

namespace opspec {

// Whether the chip's full name may say more than this.
constexpr bool HasChips(Product product)
{
    return product == Product::UNKNOWN || product == Product::ASCEND950 || product == Product::ASCEND960;
}

inline Product ChipNamed(const char* name, Product otherwise)
{
#define OPSPEC_MATCH(NAME, id)                        \
    if (strncasecmp(name, id, sizeof(id) - 1) == 0) { \
        return Product::NAME;                         \
    }
    OPSPEC_FOR_EACH_CHIP(OPSPEC_MATCH)
#undef OPSPEC_MATCH
    return otherwise;
}

} // namespace opspec

#endif // OPSPEC_CHIPS_H_
