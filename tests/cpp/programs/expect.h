// Expectations for the test programs, and a count of their allocations. Include it in one source file only.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

inline int failures = 0;
inline int allocations = 0;

void* operator new(std::size_t size)
{
    ++allocations;
    return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

#define EXPECT(condition) \
    (void)((condition) || (++failures, std::printf("line %d: %s; log: %s\n", __LINE__, #condition, standins::log)))
#define LOGGED(text) (std::strstr(standins::log, text) != nullptr)
