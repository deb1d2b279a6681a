// Runs generated rules on calls from standard input, for `opspec check --engine cpp`. engine.py writes the calls.
//
// A call is its function's number, its product and a list of arguments, all as integers. Its answer is a line:
// the status, then the id and the message of every broken rule, each after a tab.
#ifndef OPSPEC_REPLAY_H_
#define OPSPEC_REPLAY_H_

#include <cstdlib>

#include "opspec/check.h"

namespace opspec::replay {

inline int64_t ReadInt()
{
    int64_t number = 0;
    if (std::scanf("%" SCNd64, &number) != 1) {
        std::exit(std::feof(stdin) != 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return number;
}

// One argument, as whichever kind its parameter has. It is small, and free of the standard containers, because
// every program includes it and compile time is most of what a run costs.
class Value {
public:
    Value() = default;
    Value(const Value&) = delete;
    Value& operator=(const Value&) = delete;
    ~Value()
    {
        delete[] ints_;
        delete[] text_;
        delete[] items_;
    }

    // Its state (absent, unknown or known), its integers, and its items.
    void Read()
    {
        const int64_t state = ReadInt();
        present_ = state > 0;
        known_ = state > 1;
        size_ = static_cast<size_t>(ReadInt());
        ints_ = new int64_t[size_];
        text_ = new char[size_ + 1]();
        for (size_t i = 0; i < size_; ++i) {
            ints_[i] = ReadInt();
            text_[i] = static_cast<char>(ints_[i]);
        }
        count_ = static_cast<size_t>(ReadInt());
        items_ = new Value[count_];
        for (size_t i = 0; i < count_; ++i) {
            items_[i].Read();
        }
    }

    const Value& operator[](size_t i) const { return items_[i]; }

    Arg<Opaque> AsOpaque() const { return View(Opaque()); }
    Arg<Int> AsInt() const { return View(Int(First(), known_)); }
    Arg<Truth> AsTruth() const { return View(Truth(First() != 0, known_)); }
    Arg<Dtype> AsDtype() const { return View(Dtype(static_cast<DtypeId>(First()), known_)); }
    Arg<Format> AsFormat() const { return View(Format(static_cast<FormatId>(First()), known_)); }
    Arg<String> AsString() const { return View(known_ ? String(text_) : String()); }
    Arg<IntList> AsIntList() const { return View(known_ ? IntList(ints_, size_) : IntList()); }
    Arg<TensorList> AsTensorList() const { return Items<Tensor, Tensor, &Value::AsTensor>(); }
    Arg<ScalarList> AsScalarList() const { return Items<Scalar, Scalar, &Value::AsScalar>(); }
    Arg<FloatList> AsFloatList() const { return Items<Float, Arg<Float>, &Value::AsFloat>(); }
    Arg<BoolList> AsBoolList() const { return Items<Truth, Arg<Truth>, &Value::AsTruth>(); }

    Arg<Float> AsFloat() const
    {
        const int64_t bits = First();
        double number = 0;
        std::memcpy(&number, &bits, sizeof(number));
        return View(Float(number, known_));
    }

    // Its items are its dtype and its value.
    Scalar AsScalar() const { return known_ ? Scalar{true, items_[0].AsDtype(), items_[1].AsFloat()} : Bare<Scalar>(); }

    // Its items are its dtype, format, shape, strides and storage shape.
    Tensor AsTensor() const
    {
        if (!known_) {
            return Bare<Tensor>();
        }
        Tensor tensor{true, items_[2].AsIntList(), items_[0].AsDtype(), items_[1].AsFormat(), Truth(true)};
        tensor.shape.least = 0;
        tensor.strides = items_[3].AsIntList();
        tensor.storageShape = items_[4].AsIntList();
        tensor.storageShape.least = 0;
        if (tensor.strides.known) {
            tensor.contiguous = IsContiguous(tensor, tensor.strides);
        }
        return tensor;
    }

private:
    int64_t First() const { return size_ > 0 ? ints_[0] : 0; }

    template <typename Argument>
    Argument Bare() const
    {
        Argument view;
        view.present = present_;
        return view;
    }

    template <typename T>
    Arg<T> View(const T& value) const
    {
        return known_ ? Arg<T>(value) : Bare<Arg<T>>();
    }

    template <typename Item, typename Result, Result (Value::*AS)() const>
    Arg<List<Item>> Items() const
    {
        return View(List<Item>(items_, count_, [](const void* source, size_t i) -> Item {
            return (static_cast<const Value*>(source)[i].*AS)();
        }));
    }

    bool present_ = false;
    bool known_ = false;
    size_t size_ = 0;
    size_t count_ = 0;
    int64_t* ints_ = nullptr;
    char* text_ = nullptr;
    Value* items_ = nullptr;
};

using Rules = Status (*)(const Reporter& reporter, Product product, const Value& args);

// Each call runs twice: as a wrapper runs it, for the status, and in log-only mode, for all the rules that it breaks.
inline void Serve(const Rules* functions)
{
    const Reporter quiet{[](const Reporter&, const Violation&) {}, nullptr, OnFailure::REJECT};
    const auto print = [](const Reporter&, const Violation& violation) {
        std::printf("\t%s\t", violation.rule);
        for (const char* next = violation.message; *next != '\0'; ++next) {
            std::putchar(*next == '\t' || *next == '\n' ? ' ' : *next);
        }
    };
    for (;;) {
        const Rules rules = functions[ReadInt()];
        const auto product = static_cast<Product>(ReadInt());
        Value args;
        args.Read();
        std::printf("%d", static_cast<int>(rules(quiet, product, args)));
        rules(Reporter{print, nullptr, OnFailure::LOG_ONLY}, product, args);
        std::putchar('\n');
    }
}

} // namespace opspec::replay

#endif // OPSPEC_REPLAY_H_
