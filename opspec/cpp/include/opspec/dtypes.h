// Dtypes and formats that may be unknown, with promotion and casting.
#ifndef OPSPEC_DTYPES_H_
#define OPSPEC_DTYPES_H_

#include "catalog.h"
#include "values.h"

namespace opspec {

template <typename Id>
struct Enumerator {
    Id value = Id();
    bool known = false;

    constexpr Enumerator() = default;
    constexpr Enumerator(Id given, bool isKnown = true) : value(given), known(isKnown) {}

    friend constexpr Truth operator==(Enumerator a, Enumerator b)
    {
        return Truth(a.value == b.value, a.known && b.known);
    }
    friend constexpr Truth operator!=(Enumerator a, Enumerator b) { return !(a == b); }
};

using Dtype = Enumerator<DtypeId>;
using Format = Enumerator<FormatId>;

// Comparing with constants alone comes down to one bit test.
template <typename Id, typename... Ids, typename = std::enable_if_t<(... && std::is_enum_v<Ids>)>>
constexpr Truth IsOneOf(Enumerator<Id> given, Id first, Ids... others)
{
    return Truth(((given.value == first) || ... || (given.value == others)), given.known);
}

// The bits above the lowest eight hold a sub-format, which rules do not speak of.
constexpr Format PrimaryFormat(int32_t format) { return static_cast<FormatId>(static_cast<uint32_t>(format) & 0xFFU); }

constexpr Truth IsPublic(Format format) { return Truth(detail::IsPublicFormat(format.value), format.known); }

namespace detail {

// A dtype that is newer than the tables is unknown to them.
constexpr bool IsTabulated(Dtype dtype) { return dtype.known && dtype.value >= 0 && dtype.value < DTYPE_COUNT; }

constexpr Dtype LookUp(const DtypeTable& table, Dtype a, Dtype b)
{
    return IsTabulated(a) && IsTabulated(b) ? Dtype(static_cast<DtypeId>(table[a.value][b.value])) : Dtype();
}

constexpr Dtype IfDefined(Dtype dtype) { return dtype != DT_UNDEFINED ? dtype : Dtype(); }

} // namespace detail

constexpr Int ItemSize(Dtype dtype)
{
    const int64_t bytes = detail::IsTabulated(dtype) ? detail::ITEM_SIZES[dtype.value] : 0;
    return Int(bytes, bytes != 0);
}

constexpr Truth CanPromote(Dtype a, Dtype b) { return detail::LookUp(detail::PROMOTION, a, b) != DT_UNDEFINED; }

constexpr Dtype Promote(Dtype a, Dtype b) { return detail::IfDefined(detail::LookUp(detail::PROMOTION, a, b)); }

constexpr Truth CanPromoteWithScalar(Dtype tensor, Dtype scalar)
{
    return detail::LookUp(detail::SCALAR_PROMOTION, tensor, scalar) != DT_UNDEFINED;
}

constexpr Dtype PromoteWithScalar(Dtype tensor, Dtype scalar)
{
    return detail::IfDefined(detail::LookUp(detail::SCALAR_PROMOTION, tensor, scalar));
}

constexpr Truth CanCast(Dtype from, Dtype to)
{
    const bool known = detail::IsTabulated(from) && detail::IsTabulated(to);
    return Truth(known && detail::CASTABLE[from.value][to.value] != 0, known);
}

} // namespace opspec

#endif // OPSPEC_DTYPES_H_
