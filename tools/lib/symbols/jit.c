// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/jit.h"

struct jit_map {
	uint32_t pid;
	uint32_t own_pid; /* in its innermost namespace */
	uid_t owner;
	int tmp;
	FILE *file;
};

static void read_identity(struct jit_map *map)
{
	char *path = xasprintf("/proc/%u/status", map->pid);
	FILE *status = fopen(path, "re");
	char line[512];

	free(path);
	if (!status)
		return;
	while (fgets(line, sizeof(line), status)) {
		const char *last = strrchr(line, '\t');

		/* The last user ID is the one that new files get. */
		if (last && !strncmp(line, "Uid:", 4))
			map->owner = strtoul(last, NULL, 10);
		else if (last && !strncmp(line, "NStgid:", 7))
			map->own_pid = strtoul(last, NULL, 10);
	}
	fclose(status);
}

struct jit_map *jit_map_watch(uint32_t pid)
{
	struct jit_map *map = xcalloc(1, sizeof(*map));
	char *tmp = xasprintf("/proc/%u/root/tmp", pid);

	*map = (struct jit_map){ .pid = pid,
				 .own_pid = pid,
				 .owner = geteuid() };
	read_identity(map);
	map->tmp = open(tmp, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (map->tmp < 0 && map->own_pid == pid)
		map->tmp = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	free(tmp);
	return map;
}

/* Anyone may write to /tmp, so believe only the process's user and root. */
static FILE *open_map(const struct jit_map *map)
{
	char *name = xasprintf("perf-%u.map", map->own_pid);
	int fd = open_regular(map->tmp, name, O_NOFOLLOW);
	struct stat status;
	FILE *file = NULL;

	free(name);
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) &&
	    (status.st_uid == map->owner || !status.st_uid))
		file = fdopen(fd, "r");
	if (!file)
		close(fd);
	return file;
}

void jit_map_update(struct jit_map *map, struct symtab *table)
{
	if (!map->file)
		map->file = open_map(map);
	if (map->file)
		symtab_read_jit(table, map->file, jit_map_is_orphan(map));
}

bool jit_map_is_orphan(const struct jit_map *map)
{
	return !map->pid || (kill(map->pid, 0) && errno == ESRCH);
}

void jit_map_free(struct jit_map *map)
{
	if (!map)
		return;
	if (map->file)
		fclose(map->file);
	if (map->tmp >= 0)
		close(map->tmp);
	free(map);
}

void jit_map_read_saved(const char *root, uint32_t pid, struct symtab *table)
{
	char *path = xasprintf("%s/tmp/perf-%u.map", root, pid);
	int fd = open_regular(AT_FDCWD, path, 0);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	free(path);
	if (!file)
		return;
	symtab_read_jit(table, file, true);
	fclose(file);
}
