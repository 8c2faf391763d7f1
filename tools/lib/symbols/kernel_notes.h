/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_LIB_SYMBOLS_KERNEL_NOTES_H
#define NMIPROF_LIB_SYMBOLS_KERNEL_NOTES_H

#include "lib/profile/naming.h"

/* The build ID that the kernel, or the module of that name, has now. */
bool running_kernel_build_id(const struct mapping *mapping,
			     char hex[BUILD_ID_SIZE]);

#endif
