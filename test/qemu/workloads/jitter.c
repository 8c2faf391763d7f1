// SPDX-License-Identifier: GPL-2.0
/*
 * Generated code, described in the ways that runtimes do.
 *
 *	jitter MODE MS [COUNT]
 *
 *	plain	"first" runs
 *	replace	"first" runs for 40% of the time, then "second" at its address
 *	rewrite	the same, but the map is written anew
 *	dump	the same, told in a jitdump
 *	late	"first" runs, and the map is written at the end
 *	shared	"first" runs in a memfd, as with W^X
 *	mute	there is no map
 *	crowd	COUNT processes run "code_N" and stay; then "ready" is printed
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "copied.h"

#define TURNS 20000

static char *code;
static size_t size;

static void generate(int shared)
{
	int fd = shared ? memfd_create("code", 0) : -1;

	size = __stop_copied - __start_copied;
	if (shared && ftruncate(fd, size))
		err(1, "memfd");
	code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		    shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
	if (code == MAP_FAILED)
		err(1, "mmap");
	memcpy(code, __start_copied, size);
	__builtin___clear_cache(code, code + size);
}

static void run(long ms)
{
	for (ms += cpu_ms(); cpu_ms() < ms;)
		((void (*)(unsigned long))code)(TURNS);
}

static FILE *open_own(const char *prefix, const char *suffix, const char *how)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "%s-%d.%s", prefix, getpid(), suffix);
	file = fopen(path, how);
	if (!file)
		err(1, "%s", path);
	return file;
}

static void write_map(const char *name, const char *how)
{
	FILE *map = open_own("/tmp/perf", "map", how);

	fprintf(map, "%lx %zx %s\n", (unsigned long)code, size, name);
	fclose(map);
}

static void write_dump(const char *name, const char *how)
{
	FILE *dump = open_own("jit", "dump", how);
	const struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), .pid = getpid() };
	struct {
		uint32_t kind, size;
		uint64_t time, task, mapped_at, address, code_size, index;
	} load = { .size = sizeof(load) + strlen(name) + 1 + size,
		   .address = (uintptr_t)code,
		   .code_size = size };
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	load.time = now.tv_sec * 1000000000ULL + now.tv_nsec;
	if (*how == 'w')
		fwrite(&header, sizeof(header), 1, dump);
	fwrite(&load, sizeof(load), 1, dump);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(code, size, 1, dump);
	fclose(dump);
}

static void run_both(long ms, void (*tell)(const char *name, const char *how),
		     const char *how)
{
	tell("first", "w");
	run(ms * 4 / 10);
	tell("second", how);
	run(ms * 6 / 10);
}

static void run_crowd(long ms, long count)
{
	char name[32];
	int ends[2];

	if (pipe(ends))
		err(1, "pipe");
	while (count--) {
		if (fork())
			continue;
		snprintf(name, sizeof(name), "code_%ld", count);
		write_map(name, "w");
		run(ms);
		close(ends[1]);
		pause();
	}
	close(ends[1]);
	if (!read(ends[0], name, 1))
		puts("ready");
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[1] : "";
	long ms = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	generate(!strcmp(mode, "shared"));
	if (!strcmp(mode, "plain") || !strcmp(mode, "shared")) {
		write_map("first", "w");
		run(ms);
	} else if (!strcmp(mode, "replace")) {
		run_both(ms, write_map, "a");
	} else if (!strcmp(mode, "rewrite")) {
		run_both(ms, write_map, "w");
	} else if (!strcmp(mode, "dump")) {
		run_both(ms, write_dump, "a");
	} else if (!strcmp(mode, "late")) {
		run(ms);
		write_map("first", "w");
	} else if (!strcmp(mode, "mute")) {
		run(ms);
	} else if (!strcmp(mode, "crowd") && argc == 4) {
		run_crowd(ms, strtol(argv[3], NULL, 10));
	} else {
		errx(2, "bad usage");
	}
	return 0;
}
