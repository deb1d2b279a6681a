// Lists that may be unknown, and `all`, `any` and `sum` over them. No list allocates.
#ifndef OPSPEC_LISTS_H_
#define OPSPEC_LISTS_H_

#include "values.h"

namespace opspec {

// The place of `position` in a list of `size` items, where -1 is the last; unknown if it is outside.
inline Int Axis(Int position, Int size)
{
    const Int count(size.value == 0 ? 1 : size.value, size.known); // a tensor of rank 0 still has an axis
    const Int place = position.value < 0 ? position + count : position;
    return place >= 0 && place < count ? place : Int();
}

// What every list can do, given its `size`, `known` and `At`.
template <typename Self, typename Item>
struct Sequence {
    size_t size = 0;
    bool known = false;

    Int Size() const { return Int(static_cast<int64_t>(size), known); }
    Item operator[](Int position) const
    {
        const Int place = Axis(position, Size());
        return place.known && size > 0 ? static_cast<const Self*>(this)->At(static_cast<size_t>(place.value)) : Item();
    }
};

// A view of a list whose items are read on demand: tensors, scalars, floats or bools.
template <typename Item>
struct List : Sequence<List<Item>, Item> {
    using Reader = Item (*)(const void* source, size_t index);

    const void* source = nullptr;
    Reader read = nullptr;

    List() = default;
    List(const void* from, size_t count, Reader reader) : source(from), read(reader)
    {
        this->size = count;
        this->known = true;
    }
    Item At(size_t index) const { return read(source, index); }
    bool IsComplete() const { return this->known; }
};

using FloatList = List<Float>;
using BoolList = List<Truth>;

// A view of integers: a shape or an array.
struct IntList : Sequence<IntList, Int> {
    const int64_t* data = nullptr;
    int64_t least = INT64_MIN; // a smaller item is unknown, as -1 is in a graph-mode shape

    IntList() = default;
    IntList(const int64_t* items, size_t count, int64_t leastKnown = INT64_MIN) : data(items), least(leastKnown)
    {
        size = count;
        known = true;
    }
    Int At(size_t index) const { return Int(data[index], data[index] >= least); }
    Int FromEnd(size_t distance) const { return At(size - 1 - distance); }

    bool IsComplete() const
    {
        for (size_t i = 0; i < size; ++i) {
            if (data[i] < least) {
                return false;
            }
        }
        return known;
    }

    // As Python's `list[start:stop]`.
    IntList Slice(Int start, Int stop = INT64_MAX) const
    {
        if (!known || !start.known || !stop.known) {
            return IntList();
        }
        const size_t first = Clamp(start.value);
        const size_t last = Clamp(stop.value);
        return IntList(data + first, last > first ? last - first : 0, least);
    }

    // False as soon as the sizes or two known items differ, even if other items are unknown.
    friend Truth operator==(const IntList& a, const IntList& b)
    {
        if (!a.known || !b.known || a.size != b.size) {
            return Truth(false, a.known && b.known);
        }
        for (size_t i = 0; i < a.size; ++i) {
            if (a.data[i] != b.data[i] && a.data[i] >= a.least && b.data[i] >= b.least) {
                return Truth(false);
            }
        }
        return Truth(true, a.IsComplete() && b.IsComplete());
    }
    friend Truth operator!=(const IntList& a, const IntList& b) { return !(a == b); }

private:
    size_t Clamp(int64_t position) const
    {
        const auto count = static_cast<int64_t>(size);
        const int64_t place = position < 0 ? position + count : position;
        return static_cast<size_t>(place < 0 ? 0 : (place > count ? count : place));
    }
};

// Integers that a rule computes. They live on the stack, and become unknown if they outgrow it.
class Dims : public IntList {
public:
    static constexpr size_t CAPACITY = 64;

    Dims() : IntList(nullptr, 0) { data = storage_; }
    Dims(const Dims& other) : IntList(other)
    {
        data = storage_;
        for (size_t i = 0; i < size; ++i) {
            storage_[i] = other.storage_[i];
        }
    }
    Dims& operator=(const Dims&) = delete;

    void Append(Int item)
    {
        if (size == CAPACITY) {
            known = false;
            return;
        }
        least = item.known ? least : INT64_MIN + 1;
        storage_[size++] = item.known ? item.value : INT64_MIN;
    }

private:
    int64_t storage_[CAPACITY];
};

template <typename... Items>
Dims ListOf(Items... items)
{
    Dims list;
    list.known = (... && Int(items).known);
    (list.Append(items), ...);
    return list;
}

inline Dims Concat(const IntList& a, const IntList& b)
{
    Dims joined;
    joined.known = a.known && b.known;
    for (size_t i = 0; i < a.size + b.size && joined.known; ++i) {
        joined.Append(i < a.size ? a.At(i) : b.At(i - a.size));
    }
    return joined;
}

// 0, 1, ... up to `count`. A longer one than this is unknown, so that no argument can make a check slow.
struct Range : Sequence<Range, Int> {
    static constexpr int64_t LONGEST = 65536;

    explicit Range(Int count)
    {
        known = static_cast<bool>(count <= LONGEST);
        size = known && count.value > 0 ? static_cast<size_t>(count.value) : 0;
    }
    Int At(size_t index) const { return static_cast<int64_t>(index); }
    bool IsComplete() const { return known; }
};

template <typename Items, typename Test>
Truth All(const Items& items, Test test)
{
    Truth result(true, items.IsComplete());
    for (size_t i = 0; i < items.size && result; ++i) {
        result = test(items.At(i));
    }
    return result;
}

template <typename Items, typename Test>
Truth Any(const Items& items, Test test)
{
    Truth result(false, items.IsComplete());
    for (size_t i = 0; i < items.size && result.IsFalse(); ++i) {
        result = test(items.At(i));
    }
    return result;
}

template <typename Items, typename Term>
auto Sum(const Items& items, Term term)
{
    decltype(term(items.At(0))) total(0, items.IsComplete());
    for (size_t i = 0; i < items.size && total.known; ++i) {
        total = total + term(items.At(i));
    }
    return total;
}

inline Truth Contains(const IntList& items, Int wanted)
{
    return wanted.known ? Any(items, [wanted](Int item) { return item == wanted; }) : Truth();
}

template <typename Numbers>
Truth IsAscending(const Numbers& numbers)
{
    Truth result(true, numbers.IsComplete());
    for (size_t i = 1; i < numbers.size && result; ++i) {
        result = numbers.At(i - 1) <= numbers.At(i);
    }
    return result;
}

template <typename Numbers>
Truth AreDistinct(const Numbers& numbers)
{
    Truth result(true, numbers.IsComplete());
    for (size_t i = 1; i < numbers.size && result; ++i) {
        for (size_t j = 0; j < i && result; ++j) {
            result = numbers.At(i) != numbers.At(j);
        }
    }
    return result;
}

// The product of the items. A zero anywhere makes it zero, however large the others are.
inline Int ProductOf(const IntList& items)
{
    if (!items.IsComplete()) {
        return Int();
    }
    Int negated = -1; // keeps the magnitude, which has room for one more on the negative side
    bool negative = false;
    for (size_t i = 0; i < items.size; ++i) {
        const int64_t item = items.data[i];
        if (item == 0) {
            return 0;
        }
        negated = item > 0 ? negated * item : (item == -1 ? negated : -negated * item);
        negative = negative != (item < 0);
    }
    return negative ? negated : -negated;
}

} // namespace opspec

#endif // OPSPEC_LISTS_H_
