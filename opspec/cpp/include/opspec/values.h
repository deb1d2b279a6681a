// Truth values, numbers and strings that may be unknown.
//
// An absent argument, an unknown dim, an overflow and a division by zero all give an unknown value, which spreads
// to whatever is computed from it. Every operation is therefore safe on any input, and a check fails only when its
// condition is known to be false.
#ifndef OPSPEC_VALUES_H_
#define OPSPEC_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>

namespace opspec {

// True, false or unknown. `if (truth)` asks whether it is known to be true.
struct Truth {
    bool value = false;
    bool known = false;

    constexpr Truth() = default;
    constexpr explicit Truth(bool given, bool isKnown = true) : value(given), known(isKnown) {}
    constexpr explicit operator bool() const { return known && value; }
    constexpr bool IsFalse() const { return known && !value; }

    // Both operands are evaluated, which is harmless; the right one counts only if the left leaves the answer open.
    friend constexpr Truth operator&&(Truth a, Truth b)
    {
        return Truth(a.value && b.value, a.known && (b.known || !a.value));
    }
    friend constexpr Truth operator||(Truth a, Truth b)
    {
        return Truth(a.value || b.value, a.known && (b.known || a.value));
    }
    friend constexpr Truth operator!(Truth a) { return Truth(!a.value, a.known); }
    friend constexpr Truth operator==(Truth a, Truth b) { return Truth(a.value == b.value, a.known && b.known); }
    friend constexpr Truth operator!=(Truth a, Truth b) { return !(a == b); }
};

constexpr Truth Implies(Truth condition, Truth then) { return !condition || then; }

// A 64-bit integer. `/` and `%` round down, as in Python.
struct Int {
    int64_t value = 0;
    bool known = false;

    constexpr Int() = default;
    constexpr Int(int64_t given, bool isKnown = true) : value(given), known(isKnown) {}
    static constexpr Int FromUnsigned(uint64_t given) { return Int(static_cast<int64_t>(given), given <= INT64_MAX); }

    friend constexpr Truth operator==(Int a, Int b) { return Truth(a.value == b.value, a.known && b.known); }
    friend constexpr Truth operator!=(Int a, Int b) { return Truth(a.value != b.value, a.known && b.known); }
    friend constexpr Truth operator<(Int a, Int b) { return Truth(a.value < b.value, a.known && b.known); }
    friend constexpr Truth operator<=(Int a, Int b) { return Truth(a.value <= b.value, a.known && b.known); }
    friend constexpr Truth operator>(Int a, Int b) { return b < a; }
    friend constexpr Truth operator>=(Int a, Int b) { return b <= a; }

    friend Int operator+(Int a, Int b)
    {
        const bool overflow = __builtin_add_overflow(a.value, b.value, &a.value);
        return Int(a.value, a.known && b.known && !overflow);
    }
    friend Int operator-(Int a, Int b)
    {
        const bool overflow = __builtin_sub_overflow(a.value, b.value, &a.value);
        return Int(a.value, a.known && b.known && !overflow);
    }
    friend Int operator*(Int a, Int b)
    {
        const bool overflow = __builtin_mul_overflow(a.value, b.value, &a.value);
        return Int(a.value, a.known && b.known && !overflow);
    }
    friend Int operator-(Int a) { return Int(0) - a; }
    friend Int operator%(Int a, Int b)
    {
        if (!a.known || !b.known || b.value == 0) {
            return Int();
        }
        const int64_t rest = b.value == -1 ? 0 : a.value % b.value; // INT64_MIN % -1 traps
        return rest != 0 && (rest < 0) != (b.value < 0) ? rest + b.value : rest;
    }
    friend Int operator/(Int a, Int b)
    {
        const Int rest = a % b;
        if (!rest.known) {
            return Int();
        }
        if (b.value == -1) {
            return -a;
        }
        return a.value / b.value - (rest.value != 0 && (a.value < 0) != (b.value < 0) ? 1 : 0);
    }
};

inline Int CeilDiv(Int a, Int b)
{
    const Int rest = a % b;
    return a / b + Int(rest.value != 0 ? 1 : 0, rest.known);
}

// A double. One that came from a `float` is compared as a `float`, so that 0.1f is no greater than a bound of 0.1.
struct Float {
    double value = 0;
    bool known = false;
    bool single = false;

    constexpr Float() = default;
    constexpr Float(double given, bool isKnown = true) : value(given), known(isKnown) {}
    constexpr explicit Float(float given) : value(given), known(true), single(true) {}
    constexpr explicit Float(Int given) : value(static_cast<double>(given.value)), known(given.known) {}

    constexpr double Beside(Float other) const { return other.single ? static_cast<float>(value) : value; }

    friend constexpr Truth operator<(Float a, Float b) { return Truth(a.Beside(b) < b.Beside(a), a.known && b.known); }
    friend constexpr Truth operator<=(Float a, Float b)
    {
        return Truth(a.Beside(b) <= b.Beside(a), a.known && b.known);
    }
    friend constexpr Truth operator>(Float a, Float b) { return b < a; }
    friend constexpr Truth operator>=(Float a, Float b) { return b <= a; }
    friend constexpr Truth operator==(Float a, Float b) { return a <= b && b <= a; }
    friend constexpr Truth operator!=(Float a, Float b) { return !(a == b); }

    friend constexpr Float operator+(Float a, Float b) { return Result(a.value + b.value, a, b); }
    friend constexpr Float operator-(Float a, Float b) { return Result(a.value - b.value, a, b); }
    friend constexpr Float operator*(Float a, Float b) { return Result(a.value * b.value, a, b); }
    friend constexpr Float operator/(Float a, Float b) { return b != 0.0 ? Result(a.value / b.value, a, b) : Float(); }
    friend constexpr Float operator-(Float a) { return Result(-a.value, a, a); }

    // A number that was computed from `a` and `b`.
    static constexpr Float Result(double number, Float a, Float b)
    {
        Float result(number, a.known && b.known);
        result.single = a.single || b.single;
        return result;
    }
};

struct String {
    const char* text = nullptr; // null if unknown

    constexpr String(const char* given = nullptr) : text(given) {}

    Int Size() const { return text == nullptr ? Int() : Int::FromUnsigned(std::strlen(text)); }

    friend Truth operator==(String a, String b)
    {
        return a.text != nullptr && b.text != nullptr ? Truth(std::strcmp(a.text, b.text) == 0) : Truth();
    }
    friend Truth operator!=(String a, String b) { return !(a == b); }
};

// A value that the page has a name for, such as N2, with the words for where it comes from.
template <typename T>
struct Named : T {
    const char* meaning = "not defined for this call";

    constexpr Named() = default;
    constexpr Named(const T& given, const char* words) : T(given), meaning(words) {}
};

template <typename T>
struct Case {
    Truth condition;
    Named<T> value;
};

constexpr Truth OTHERWISE(true);

// The value of the first case whose condition is true; unknown if there is none, or an earlier condition is unknown.
template <typename T>
constexpr Named<T> FirstCase(std::initializer_list<Case<T>> cases)
{
    for (const Case<T>& each : cases) {
        if (!each.condition.IsFalse()) {
            return each.condition.known ? each.value : Named<T>();
        }
    }
    return Named<T>();
}

// `condition ? then : otherwise`, or unknown if the condition is.
template <typename T>
constexpr T Select(Truth condition, const T& then, const T& otherwise)
{
    return condition.known ? (condition.value ? then : otherwise) : T();
}

inline Int Abs(Int a) { return Select(a < 0, -a, a); }
inline Int Min(Int a, Int b) { return Select(b < a, b, a); }
inline Int Max(Int a, Int b) { return Select(b > a, b, a); }
inline Float Abs(Float a) { return Select(a < 0.0, -a, a); }
inline Float Min(Float a, Float b) { return Select(b < a, b, a); }
inline Float Max(Float a, Float b) { return Select(b > a, b, a); }

constexpr Truth IsPowerOfTwo(Int a) { return Truth(a.value > 0 && (a.value & (a.value - 1)) == 0, a.known); }
inline Truth IsFinite(Float a) { return Truth(__builtin_isfinite(a.value) != 0, a.known); }
inline Truth IsNan(Float a) { return Truth(__builtin_isnan(a.value) != 0, a.known); }

namespace detail {

inline Int ToInt(double whole, bool known)
{
    return known && whole >= -0x1p63 && whole < 0x1p63 ? Int(static_cast<int64_t>(whole)) : Int();
}

} // namespace detail

// What was computed from a `float` is rounded as one, so that 10 * 0.1f is not rounded up to 2.
inline Int Floor(Float a) { return detail::ToInt(__builtin_floor(a.Beside(a)), a.known); }
inline Int Ceil(Float a) { return detail::ToInt(__builtin_ceil(a.Beside(a)), a.known); }

inline Float Sqrt(Float a) { return a >= 0.0 ? Float::Result(__builtin_sqrt(a.value), a, a) : Float(); }

inline Float Pow(Float base, Float exponent)
{
    const Float result = Float::Result(__builtin_pow(base.value, exponent.value), base, exponent);
    return IsFinite(result) ? result : Float();
}

// By squaring, so that no exponent makes it slow.
inline Int Pow(Int base, Int exponent)
{
    Int result(1, base.known && static_cast<bool>(exponent >= 0));
    for (int64_t rest = exponent.value; rest > 0 && result.known; rest /= 2) {
        result = rest % 2 != 0 ? result * base : result;
        base = base * base;
    }
    return result;
}

template <typename T, typename... Options>
constexpr Truth IsOneOf(const T& value, Options... options)
{
    return Truth((... || (value == options)));
}

} // namespace opspec

#endif // OPSPEC_VALUES_H_
