/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions of the running kernel, for want of its vmlinux. */
#ifndef NMIPROF_LIB_SYMBOLS_KCORE_H
#define NMIPROF_LIB_SYMBOLS_KCORE_H

#include "lib/symbols/disasm.h"

#define KCORE_PATH "/proc/kcore"

/* Is it the kernel or a module, and the very build that runs now? */
bool mapping_is_running(const struct mapping *mapping);

/* As disassemble(), for the function that covers @offset in such a mapping. */
bool kcore_disassemble(struct disassembly *code, const struct mapping *mapping,
		       uint64_t offset, char **error);

#endif
