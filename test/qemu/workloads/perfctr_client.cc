// SPDX-License-Identifier: GPL-2.0
// perfctr_client EVNTSEL EVNTSEL: prints the counts of 20 million instructions.
//
// It has the habits of a client of 2004: C++, both headers, structures named
// like functions, and only cpu_control initialised.

#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" {
#include "libperfctr.h"
}
#include "arch.h"

#include "counted.h"

int main(int argc, char **argv)
{
	struct perfctr_sum_ctrs before, after;
	struct vperfctr_control control;
	struct vperfctr *self = vperfctr_open();

	if (!self)
		err(1, "vperfctr_open");

	memset(&control, 0xff, sizeof(control));
	memset(&control.cpu_control, 0, sizeof(control.cpu_control));
	control.cpu_control.tsc_on = 1;
	control.cpu_control.nractrs = argc - 1;
	for (int i = 0; i < argc - 1; i++) {
		control.cpu_control.evntsel[i] = strtoul(argv[i + 1], NULL, 0);
		control.cpu_control.pmc_map[i] = i;
	}
	if (vperfctr_control(self, &control) < 0)
		err(1, "vperfctr_control");

	if (vperfctr_read_ctrs(self, &before) < 0)
		err(1, "vperfctr_read_ctrs");
	execute(20 * MILLION);
	if (vperfctr_read_ctrs(self, &after) < 0)
		err(1, "vperfctr_read_ctrs");

	printf("tsc %llu\n", after.tsc - before.tsc);
	for (int i = 0; i < argc - 1; i++)
		printf("pmc%d %llu\n", i, after.pmc[i] - before.pmc[i]);
	vperfctr_close(self);
	return 0;
}
