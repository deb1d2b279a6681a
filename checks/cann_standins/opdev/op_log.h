// The aclnn layer's log. As in CANN, it cannot share a source file with log/log.h.
#pragma once

#include "standins.h"

#define OP_LOGE(code, format, ...) STANDINS_LOG("E %d " format, code, __VA_ARGS__)
#define OP_LOGW(format, ...) STANDINS_LOG("W " format, __VA_ARGS__)
