// SPDX-License-Identifier: GPL-2.0
/* A library for "comings plugins".  Its builds differ in name and work alone. */
#include "../burn.h"

#ifndef NAME
#define NAME burn_in_plugin
#define TURNS 1
#endif

DEFINE_BURNER(NAME);

void plugin_run(void)
{
	NAME(TURNS);
}
