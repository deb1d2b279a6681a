// Broadcasting and reduction.
#ifndef OPSPEC_SHAPES_H_
#define OPSPEC_SHAPES_H_

#include <initializer_list>

#include "lists.h"

namespace opspec {
namespace detail {

using Shapes = std::initializer_list<IntList>;

inline size_t HighestRank(Shapes shapes)
{
    size_t rank = 0;
    for (const IntList& shape : shapes) {
        rank = shape.size > rank ? shape.size : rank;
    }
    return rank;
}

// What the known dims at one distance from the end broadcast to; unknown if they conflict.
inline Int BroadcastDim(Shapes shapes, size_t distance)
{
    Int merged = 1;
    for (const IntList& shape : shapes) {
        if (distance < shape.size && shape.FromEnd(distance) != 1) {
            if (merged != 1 && merged != shape.FromEnd(distance)) {
                return Int();
            }
            merged = shape.FromEnd(distance);
        }
    }
    return merged;
}

inline bool AreAxes(const IntList& axes, Int rank)
{
    return rank.known && static_cast<bool>(All(axes, [rank](Int axis) { return Truth(Axis(axis, rank).known); }));
}

} // namespace detail

inline Truth AreBroadcastable(detail::Shapes shapes)
{
    bool complete = true;
    for (const IntList& shape : shapes) {
        if (!shape.known) {
            return Truth();
        }
        complete = complete && shape.IsComplete();
    }
    for (size_t distance = detail::HighestRank(shapes); distance-- > 0;) {
        if (!detail::BroadcastDim(shapes, distance).known) {
            return Truth(false);
        }
    }
    return Truth(true, complete);
}

inline Dims Broadcast(detail::Shapes shapes)
{
    Dims result;
    result.known = static_cast<bool>(AreBroadcastable(shapes));
    for (size_t distance = detail::HighestRank(shapes); result.known && distance-- > 0;) {
        result.Append(detail::BroadcastDim(shapes, distance));
    }
    return result;
}

inline Truth BroadcastsTo(const IntList& from, const IntList& to)
{
    if (!from.known || !to.known || from.size > to.size) {
        return Truth(false, from.known && to.known);
    }
    for (size_t distance = 0; distance < from.size; ++distance) {
        if (from.FromEnd(distance) != 1 && from.FromEnd(distance) != to.FromEnd(distance)) {
            return Truth(false);
        }
    }
    return Truth(true, from.IsComplete() && to.IsComplete());
}

// Whether no two entries name the same axis, as 1 and -1 do at rank 2.
inline Truth AreDistinctAxes(const IntList& axes, Int rank)
{
    Truth result(true, detail::AreAxes(axes, rank));
    for (size_t i = 1; i < axes.size && result; ++i) {
        for (size_t j = 0; j < i && result; ++j) {
            result = Axis(axes.At(i), rank) != Axis(axes.At(j), rank);
        }
    }
    return result;
}

// The shape after a reduction. It is unknown for no axes, which means "all" to some operators and "none" to others.
inline Dims Reduced(const IntList& shape, const IntList& axes, Truth keepDims)
{
    Dims result;
    result.known = shape.IsComplete() && axes.size > 0 && detail::AreAxes(axes, shape.Size()) && keepDims.known;
    for (size_t i = 0; i < shape.size && result.known; ++i) {
        const Int here = Int::FromUnsigned(i);
        const Truth isReduced = Any(axes, [&](Int axis) { return Axis(axis, shape.Size()) == here; });
        if (!isReduced.value || keepDims.value) {
            result.Append(isReduced ? Int(1) : shape.At(i));
        }
    }
    return result;
}

} // namespace opspec

#endif // OPSPEC_SHAPES_H_
