// SPDX-License-Identifier: GPL-2.0
#define TWIN_FUNCTION twin_b_spin
#include "twin.h"
