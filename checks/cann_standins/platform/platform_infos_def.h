#include "standins.h"
