// The op_host layer's log.
#pragma once

#include "standins.h"

#define OP_LOGE(context, format, ...) STANDINS_LOG("E %s: " format, (context)->GetNodeName(), __VA_ARGS__)
#define OP_LOGW(context, format, ...) STANDINS_LOG("W %s: " format, (context)->GetNodeName(), __VA_ARGS__)
