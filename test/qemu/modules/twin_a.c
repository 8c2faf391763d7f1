// SPDX-License-Identifier: GPL-2.0
#define TWIN_FUNCTION twin_a_spin
#include "twin.h"
