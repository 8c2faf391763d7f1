// SPDX-License-Identifier: GPL-2.0
/* A perf-PID.map, read first as it grows and then as finished. */
#include "symtab.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
	struct symtab table = {};

	if (!file)
		return 0;
	symtab_read_jit(&table, file, false);
	symtab_read_jit(&table, file, true);
	fclose(file);
	check_and_free(&table);
	return 0;
}
