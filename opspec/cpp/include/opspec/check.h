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

inline Reporter LogOnly(const Reporter& reporter) { return {reporter.log, reporter.context, OnFailure::LOG_ONLY}; }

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

// For a rule that the tree's own calls refute: it is logged as a warning, and rejects nothing.
#define OPSPEC_WARN(condition, rule, ...)                                                                     \
    do {                                                                                                      \
        if ((condition).IsFalse()) {                                                                          \
            ::opspec::Report(::opspec::LogOnly(reporter), ::opspec::STATUS_PARAM_INVALID, rule, __VA_ARGS__); \
        }                                                                                                     \
    } while (false)

// Checks each `item` of a list, up to the first that does not pass. The message has one more `{}`, for its position.
#define OPSPEC_FOR_EACH(check, item, list, condition, rule, ...)                \
    do {                                                                        \
        const auto& items_ = list;                                              \
        ::opspec::Truth passes_(true, items_.IsComplete());                     \
        for (size_t i_ = 0; i_ < items_.size && passes_; ++i_) {                \
            [[maybe_unused]] const auto item = items_.At(i_);                   \
            passes_ = condition;                                                \
            check(passes_, rule, __VA_ARGS__, ::opspec::Int::FromUnsigned(i_)); \
        }                                                                       \
    } while (false)

#define OPSPEC_CHECK_EACH(...) OPSPEC_FOR_EACH(OPSPEC_CHECK, __VA_ARGS__)
#define OPSPEC_WARN_EACH(...) OPSPEC_FOR_EACH(OPSPEC_WARN, __VA_ARGS__)

#define OPSPEC_CHECK_REQUIRED(argument, rule) \
    OPSPEC_CHECK_WITH_STATUS(::opspec::STATUS_PARAM_NULLPTR, IsPresent(argument), rule, #argument " must not be null")
#define OPSPEC_WARN_REQUIRED(argument, rule) OPSPEC_WARN(IsPresent(argument), rule, #argument " must not be null")

#define OPSPEC_DIMS(check, argument, name) \
    check(HasNoNegativeDim(argument), "negative-dim", "no dim of " name " may be negative; got {}", ShapeOf(argument))
#define OPSPEC_CHECK_DIMS(argument) OPSPEC_DIMS(OPSPEC_CHECK, argument, #argument)
#define OPSPEC_WARN_DIMS(argument) OPSPEC_DIMS(OPSPEC_WARN, argument, #argument)

#endif // OPSPEC_CHECK_H_
