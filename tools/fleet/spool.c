// SPDX-License-Identifier: GPL-2.0
/*
 * DIRECTORY/queue has a file SERIAL-SAMPLES for each parcel, so that one which a
 * crash has torn can still be counted, and the file "counts".
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "fleet/spool.h"
#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"

#define ENTRY_NAME_SIZE 48
#define DISK_BLOCK 4096
#define HEADER_ROOM 64

static const struct {
	const char *key, *warning;
} fates[NR_FATES] = {
	[FATE_SENT] = { "sent", NULL },
	[FATE_LOST] = { "lost_in_recording", "samples were lost in recording" },
	[FATE_SPOOL_FULL] = { "dropped_spool_full",
			      "the spool is full, so its oldest profiles are dropped" },
	[FATE_DISK_ERROR] = { "dropped_disk_error",
			      "profiles that the disk failed to hold are dropped" },
	[FATE_TOO_OLD] = { "dropped_too_old",
			   "profiles older than --max-age are dropped" },
	[FATE_REFUSED] = { "dropped_refused", NULL },
	[FATE_IN_DOUBT] = { "sent_in_doubt", NULL },
};

static int open_queue(int parent)
{
	if (mkdirat(parent, "queue", 0700) && errno != EEXIST)
		return -1;
	return openat(parent, "queue",
		      O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* The account's other processes cannot pass the outer directory. */
void spool_open(struct spool *spool, const char *path,
		const struct account *account)
{
	mode_t mask = umask(077);
	int outer = open_directory(path, true);
	struct stat status;

	umask(mask);
	if (outer < 0 || fstat(outer, &status))
		die_errno("cannot use the spool %s", escape(path));
	if (is_foreign(&status) || status.st_mode & 0022)
		die("cannot use the spool %s: other users can write it",
		    escape(path));
	spool->directory = open_queue(outer);
	if (spool->directory < 0)
		die_errno("cannot use the spool %s", escape(path));
	if (flock(spool->directory, LOCK_EX | LOCK_NB))
		die("another 'opctl push' is using the spool %s", escape(path));
	if (fchown(spool->directory, account->uid, account->gid))
		die_errno("cannot use the spool %s", escape(path));
	close(outer);
}

void spool_leave(struct spool *spool)
{
	close(spool->directory);
}

static const char *entry_name(const struct spool_entry *entry,
			      char name[ENTRY_NAME_SIZE])
{
	snprintf(name, ENTRY_NAME_SIZE, "%012" PRIu64 "-%" PRIu64,
		 entry->serial, entry->samples);
	return name;
}

static uint64_t bytes_on_disk(uint64_t size)
{
	return (size / DISK_BLOCK + 1) * DISK_BLOCK;
}

/* Its size never changes, so it can be written on a full disk. */
static void save_counts(const struct spool *spool)
{
	char text[NR_FATES * 48];
	int size = 0;

	for (int i = 0; i < NR_FATES; i++)
		size += sprintf(text + size, "%-20s %20" PRIu64 "\n",
				fates[i].key, spool->counts[i]);
	if (pwrite(spool->counts_fd, text, size, 0) != size)
		warn("cannot write the spool's counts");
}

static void load_counts(struct spool *spool)
{
	int fd = openat(spool->directory, "counts",
			O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char key[32], number[32];

	while (file && fscanf(file, "%31s %31s", key, number) == 2)
		for (int i = 0; i < NR_FATES; i++)
			if (!strcmp(key, fates[i].key))
				parse_u64(number, 10, &spool->counts[i]);
	if (file)
		fclose(file);
	/* It may be another account's. */
	unlinkat(spool->directory, "counts", 0);
	spool->counts_fd = openat(spool->directory, "counts",
				  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				  0644);
	if (spool->counts_fd < 0)
		die_errno("cannot write in the spool");
	save_counts(spool);
}

/* A cause is told of once, until a profile gets through again. */
void spool_count(struct spool *spool, enum fate fate, uint64_t samples)
{
	spool->counts[fate] += samples;
	save_counts(spool);
	if (fates[fate].warning && !spool->drop_told[fate])
		warnx("%s; the spool's queue/counts has the sum",
		      fates[fate].warning);
	spool->drop_told[fate] = true;
	if (fate == FATE_SENT)
		spool->drop_told[FATE_SPOOL_FULL] =
			spool->drop_told[FATE_DISK_ERROR] =
				spool->drop_told[FATE_TOO_OLD] = false;
}

static void discard(struct spool *spool, const struct spool_entry *entry,
		    enum fate fate)
{
	char name[ENTRY_NAME_SIZE];

	unlinkat(spool->directory, entry_name(entry, name), 0);
	spool->bytes -= entry->bytes;
	spool_count(spool, fate, entry->samples);
}

static void append(struct spool *spool, const struct spool_entry *entry)
{
	if (spool->first > spool->end / 2) {
		spool->end -= spool->first;
		memmove(spool->entries, spool->entries + spool->first,
			spool->end * sizeof(*entry));
		spool->first = 0;
	}
	*ARRAY_APPEND(spool->entries, spool->end) = *entry;
	spool->bytes += entry->bytes;
}

static void make_room(struct spool *spool, uint64_t bytes)
{
	while (spool->bytes + bytes > spool->limit && spool->first < spool->end)
		discard(spool, &spool->entries[spool->first++],
			FATE_SPOOL_FULL);
}

static void load_entry(struct spool *spool, const char *name)
{
	struct spool_entry entry;
	char canonical[ENTRY_NAME_SIZE], *end;
	struct stat status;

	entry.serial = strtoull(name, &end, 10);
	entry.samples = *end ? strtoull(end + 1, NULL, 10) : 0;
	if (!entry.serial || strcmp(name, entry_name(&entry, canonical)) != 0 ||
	    fstatat(spool->directory, name, &status, AT_SYMLINK_NOFOLLOW))
		return;
	entry.bytes = bytes_on_disk(status.st_size);
	append(spool, &entry);
	spool->next_serial = entry.serial + 1;
}

void spool_load(struct spool *spool)
{
	struct dirent **names;
	int count = scandirat(spool->directory, ".", &names, NULL, alphasort);

	if (count < 0)
		die_errno("cannot read the spool");
	/* The directory keeps others out, and the account may change. */
	umask(022);
	load_counts(spool);
	spool->next_serial = 1;
	for (int i = 0; i < count; i++) {
		load_entry(spool, names[i]->d_name);
		free(names[i]);
	}
	free(names);
	make_room(spool, 0);
}

void spool_add(struct spool *spool, const struct parcel *parcel)
{
	struct spool_entry entry = {
		.serial = spool->next_serial++,
		.samples = parcel->samples,
		.bytes = bytes_on_disk(HEADER_ROOM + strlen(parcel->name) +
				       parcel->size),
	};
	char name[ENTRY_NAME_SIZE];
	int fd;

	make_room(spool, entry.bytes);
	fd = openat(spool->directory, entry_name(&entry, name),
		    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd >= 0 && parcel_write(fd, parcel)) {
		append(spool, &entry);
	} else {
		if (!spool->drop_told[FATE_DISK_ERROR])
			warn("cannot write in the spool");
		entry.bytes = 0;
		discard(spool, &entry, FATE_DISK_ERROR);
	}
	if (fd >= 0)
		close(fd);
}

bool spool_take(struct spool *spool, struct parcel *parcel)
{
	char name[ENTRY_NAME_SIZE];

	while (spool->first < spool->end) {
		bool whole;
		int fd;

		spool->taken = spool->entries[spool->first++];
		fd = openat(spool->directory, entry_name(&spool->taken, name),
			    O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
		whole = fd >= 0 && parcel_read(fd, parcel);
		if (fd >= 0)
			close(fd);
		if (whole)
			return true;
		spool_settle(spool, FATE_DISK_ERROR);
	}
	return false;
}

void spool_settle(struct spool *spool, enum fate fate)
{
	discard(spool, &spool->taken, fate);
	spool->taken = (struct spool_entry){};
}

void spool_report(const struct spool *spool)
{
	uint64_t left = spool->taken.samples, dropped = 0;

	for (size_t i = spool->first; i < spool->end; i++)
		left += spool->entries[i].samples;
	for (int i = FATE_LOST; i <= FATE_REFUSED; i++)
		dropped += spool->counts[i];
	warnx("samples since the spool was made: %" PRIu64 " sent, %" PRIu64
	      " lost or dropped, %" PRIu64 " waiting",
	      spool->counts[FATE_SENT], dropped, left);
}
