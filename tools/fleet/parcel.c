// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "fleet/parcel.h"
#include "lib/base/util.h"

#define MAGIC "nmpush1\n"

/* Little-endian.  The name follows, and then the data. */
struct header {
	char magic[8];
	uint64_t samples;
	uint64_t time_ns;
	uint32_t name_size;
	uint32_t size;
	uint32_t crc; /* of the name and the data */
	uint32_t reserved;
};

static bool transfer(int fd, void *bytes, size_t size, bool out)
{
	for (char *at = bytes; size;) {
		ssize_t done = out ? write(fd, at, size) : read(fd, at, size);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return false;
		at += done;
		size -= done;
	}
	return true;
}

static uint32_t checksum(const struct parcel *parcel)
{
	uint32_t crc = crc32(0, (uint8_t *)parcel->name, strlen(parcel->name));

	return parcel->size ? crc32(crc, parcel->data, parcel->size) : crc;
}

bool parcel_write(int fd, const struct parcel *parcel)
{
	struct header header = {
		.samples = htole64(parcel->samples),
		.time_ns = htole64(parcel->time_ns),
		.name_size = htole32(strlen(parcel->name)),
		.size = htole32(parcel->size),
		.crc = htole32(checksum(parcel)),
	};

	memcpy(header.magic, MAGIC, sizeof(header.magic));
	return transfer(fd, &header, sizeof(header), true) &&
	       transfer(fd, parcel->name, strlen(parcel->name), true) &&
	       transfer(fd, parcel->data, parcel->size, true);
}

bool parcel_read(int fd, struct parcel *parcel)
{
	struct header header;

	if (!transfer(fd, &header, sizeof(header), false) ||
	    memcmp(header.magic, MAGIC, sizeof(header.magic)) != 0 ||
	    le32toh(header.name_size) > PARCEL_NAME_LIMIT ||
	    le32toh(header.size) > PARCEL_SIZE_LIMIT)
		return false;
	*parcel = (struct parcel){
		.name = xcalloc(le32toh(header.name_size) + 1, 1),
		.samples = le64toh(header.samples),
		.time_ns = le64toh(header.time_ns),
		.data = xmalloc(le32toh(header.size) + 1),
		.size = le32toh(header.size),
	};
	if (transfer(fd, parcel->name, le32toh(header.name_size), false) &&
	    transfer(fd, parcel->data, parcel->size, false) &&
	    checksum(parcel) == le32toh(header.crc))
		return true;
	parcel_free(parcel);
	return false;
}

void parcel_free(struct parcel *parcel)
{
	free(parcel->name);
	free(parcel->data);
	*parcel = (struct parcel){};
}
