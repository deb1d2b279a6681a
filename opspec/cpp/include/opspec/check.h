// What generated checks are made of. This header needs nothing from CANN.
#ifndef OPSPEC_CHECK_H_
#define OPSPEC_CHECK_H_

#include "arguments.h"
#include "message.h"
#include "shapes.h"

namespace opspec {

enum class OnFailure {
    REJECT,   // log the first broken rule as an error, and return its code
    LOG_ONLY, // log every broken rule as a warning, and return success
};

struct Violation {
    const char* rule;
    const char* message;
    Status status;
};

// Where broken rules go.
struct Reporter {
    void (*log)(const Reporter& reporter, const Violation& violation);
    const void* context; // for `log` to use
    OnFailure onFailure = OnFailure::REJECT;
};

// Takes copies, and stays out of line, so that a valid call can keep its arguments in registers.
template <typename... Values>
[[gnu::cold, gnu::noinline]] void Report(Reporter reporter, Status status, const char* rule, const char* pattern,
                                         Values... values)
{
    Message message;
    message.Print(pattern, values...);
    reporter.log(reporter, Violation{rule, message.Text(), status});
}

} // namespace opspec

// Generated functions are local to each source file, so that libraries built from different editions of a page
// cannot end up sharing one. An entry point inlines its rules, which folds away most tests for unknown values.
#define OPSPEC_RULES static inline
#define OPSPEC_ENTRY [[gnu::flatten]] static inline

// The statements of a function that has a `reporter` and returns a Status. The arguments after the rule's id are
// the message and a value for each `{}` in it, which are evaluated only if the condition is known to be false.
#define OPSPEC_CHECK_WITH_STATUS(status, condition, rule, ...)       \
    do {                                                             \
        if ((condition).IsFalse()) {                                 \
            ::opspec::Report(reporter, status, rule, __VA_ARGS__);   \
            if (reporter.onFailure == ::opspec::OnFailure::REJECT) { \
                return status;                                       \
            }                                                        \
        }                                                            \
    } while (false)

#define OPSPEC_CHECK(condition, rule, ...) \
    OPSPEC_CHECK_WITH_STATUS(::opspec::STATUS_PARAM_INVALID, condition, rule, __VA_ARGS__)

// Checks each `item` of a list, up to the first that does not pass. The message has one more `{}`, for its position.
#define OPSPEC_CHECK_EACH(item, list, condition, rule, ...)                            \
    do {                                                                               \
        const auto& items_ = list;                                                     \
        ::opspec::Truth passes_(true, items_.IsComplete());                            \
        for (size_t i_ = 0; i_ < items_.size && passes_; ++i_) {                       \
            [[maybe_unused]] const auto item = items_.At(i_);                          \
            passes_ = condition;                                                       \
            OPSPEC_CHECK(passes_, rule, __VA_ARGS__, ::opspec::Int::FromUnsigned(i_)); \
        }                                                                              \
    } while (false)

#define OPSPEC_CHECK_REQUIRED(argument, rule) \
    OPSPEC_CHECK_WITH_STATUS(::opspec::STATUS_PARAM_NULLPTR, IsPresent(argument), rule, #argument " must not be null")

#define OPSPEC_CHECK_DIMS(argument)                                                                             \
    OPSPEC_CHECK(HasNoNegativeDim(argument), "negative-dim", "no dim of " #argument " may be negative; got {}", \
                 ShapeOf(argument))

#endif // OPSPEC_CHECK_H_
