/* SPDX-License-Identifier: GPL-2.0 */
/* A finished profile, as it passes between processes and lies in the spool. */
#ifndef NMIPROF_FLEET_PARCEL_H
#define NMIPROF_FLEET_PARCEL_H

#include <stdbool.h>
#include <stdint.h>

#define PARCEL_NAME_LIMIT (64 << 10)
#define PARCEL_SIZE_LIMIT (128 << 20)

struct parcel {
	char *name; /* of its series; "" if it only tells of lost samples */
	uint64_t samples;
	uint64_t time_ns; /* since the epoch */
	uint8_t *data;
	uint32_t size;
};

/* These block.  A parcel that was read is for parcel_free(). */
bool parcel_write(int fd, const struct parcel *parcel);
bool parcel_read(int fd, struct parcel *parcel);

/* Leaves it zeroed. */
void parcel_free(struct parcel *parcel);

#endif
