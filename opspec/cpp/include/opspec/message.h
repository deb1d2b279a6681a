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

    // Text that does not fit is dropped.
    void Add(const char* text)
    {
        for (; *text != '\0' && size_ + 1 < sizeof(text_); ++text) {
            text_[size_++] = *text;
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
            AddAll("\"", string.text, "\"");
        }
    }

    void Add(const Tensor& tensor)
    {
        if (!tensor.present) {
            Add("null");
            return;
        }
        AddAll(tensor.dtype, " ", tensor.shape);
        if (tensor.format != FORMAT_ND) {
            AddAll(" ", tensor.format);
        }
    }

    void Add(const Scalar& scalar) { AddAll(scalar.dtype, " ", scalar.value); }

    template <typename Items, typename Item>
    void Add(const Sequence<Items, Item>& items)
    {
        if (!items.known) {
            Add(UNKNOWN);
            return;
        }
        Add("[");
        for (size_t i = 0; i < items.size && size_ + 1 < sizeof(text_); ++i) {
            AddAll(i == 0 ? "" : ", ", static_cast<const Items&>(items).At(i));
        }
        Add("]");
    }

    template <typename... Parts>
    void AddAll(const Parts&... parts)
    {
        (Add(parts), ...);
    }

private:
    static constexpr const char* UNKNOWN = "unknown";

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
