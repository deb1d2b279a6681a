// The text of a failed check, built in a fixed buffer.
#ifndef OPSPEC_MESSAGE_H_
#define OPSPEC_MESSAGE_H_

#include <cinttypes>
#include <cstdio>

#include "arguments.h"

namespace opspec {

class Message {
public:
    const char* Text() const { return text_; }

    // Adds the pattern, with a value in place of each `{}`. `{{` stands for a brace.
    template <typename... Values>
    void Print(const char* pattern, const Values&... values)
    {
        ((pattern = AddUpToHole(pattern), Add(values)), ...);
        AddUpToHole(pattern);
    }

private:
    static constexpr const char* UNKNOWN = "unknown";

    // Returns what follows the hole.
    const char* AddUpToHole(const char* pattern)
    {
        for (; *pattern != '\0'; ++pattern) {
            if (pattern[0] == '{' && pattern[1] != '\0' && *++pattern == '}') {
                return pattern + 1;
            }
            Put(*pattern);
        }
        return pattern;
    }

    // Text that does not fit is dropped.
    bool IsFull() const { return size_ + 1 == sizeof(text_); }
    void Put(char letter)
    {
        if (!IsFull()) {
            text_[size_++] = letter;
        }
    }

    void Add(const char* text)
    {
        for (; *text != '\0' && !IsFull(); ++text) {
            Put(*text);
        }
    }
    void Add(Truth truth) { Add(truth.known ? (truth.value ? "true" : "false") : UNKNOWN); }
    void Add(Dtype dtype) { AddName(detail::NameOf(dtype.value), Int(dtype.value, dtype.known)); }
    void Add(Format format) { AddName(detail::NameOf(format.value), Int(format.value, format.known)); }
    void Add(Product product) { Add(detail::NameOf(product)); }

    void Add(Int number)
    {
        char digits[32];
        (void)std::snprintf(digits, sizeof(digits), "%" PRId64, number.value);
        Add(number.known ? digits : UNKNOWN);
    }

    void Add(Float number)
    {
        char digits[32];
        (void)std::snprintf(digits, sizeof(digits), number.single ? "%.7g" : "%.15g", number.value);
        Add(number.known ? digits : UNKNOWN);
    }

    void Add(String string)
    {
        if (string.text == nullptr) {
            Add(UNKNOWN);
        } else {
            Print("\"{}\"", string.text);
        }
    }

    void Add(const Tensor& tensor)
    {
        if (!tensor.present) {
            Add("null");
            return;
        }
        Print("{} {}", tensor.dtype, tensor.shape);
        if (tensor.format != FORMAT_ND) {
            Print(" {}", tensor.format);
        }
    }

    void Add(const Scalar& scalar) { Print("{} {}", scalar.dtype, scalar.value); }

    template <typename Items, typename Item>
    void Add(const Sequence<Items, Item>& items)
    {
        if (!items.known) {
            Add(UNKNOWN);
            return;
        }
        Add("[");
        for (size_t i = 0; i < items.size && !IsFull(); ++i) {
            Print(i == 0 ? "{}" : ", {}", static_cast<const Items&>(items).At(i));
        }
        Add("]");
    }

    void AddName(const char* name, Int number)
    {
        if (number.known && name != nullptr) {
            Add(name);
        } else {
            Add(number);
        }
    }

    char text_[1024] = {};
    size_t size_ = 0;
};

} // namespace opspec

#endif // OPSPEC_MESSAGE_H_
