/* SPDX-License-Identifier: GPL-2.0 */
/* The half of "opctl push" that speaks to the server, and holds no privilege. */
#ifndef NMIPROF_FLEET_SENDER_H
#define NMIPROF_FLEET_SENDER_H

#include "fleet/spool.h"
#include "fleet/upload.h"

/* Spools and sends the parcels from @input, until a little after that ends. */
void sender_run(int input, struct spool *spool, const struct destination *to,
		unsigned int max_age);

#endif
