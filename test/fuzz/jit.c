// SPDX-License-Identifier: GPL-2.0
/* A jitdump; and a perf-PID.map, read as it grows and then as finished. */
#include "lib/symbols/jit_code.h"
#include "symtab.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
	struct jit_code code = {};

	if (!file)
		return 0;
	jit_read_dump(&code, file);
	code.position = 0;
	jit_read_map(&code, file, false);
	jit_read_map(&code, file, true);
	fclose(file);
	symtab_sort(&code.entries);
	check_and_free(&code.entries);
	free(code.times);
	return 0;
}
