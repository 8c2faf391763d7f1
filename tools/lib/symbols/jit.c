// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/symbols/jit.h"

#define CACHE_BUDGET (64 << 20)
#define DIRECTORIES_HELD 256
/* A process's last samples come a little after its end. */
#define LINGER_MS 5000
#define SWEEP_MS 1000
/* The times of files and of processes come from coarse clocks. */
#define CLOCK_SLACK_NS NS_PER_SECOND

struct followed {
	uint32_t pid;
	uint64_t start_ns;
	int64_t used_ms;

	/* Its /tmp: by path, or held if no path of ours leads there. */
	char *root;
	int tmp;
	char *dump; /* as the process spells it */

	struct jit_code code, former;
	uint64_t rewritten_ns;
	int64_t rewritten_ms; /* when that was noticed */
	bool has_file;
	struct statx file; /* as it was last read */
	uint64_t fingerprint;
	uint64_t looked_ns;
};

static struct followed *followed;
static size_t nr_followed, nr_held;

bool process_is_gone(uint32_t pid)
{
	return !pid || pid > INT_MAX || (kill(pid, 0) && errno == ESRCH);
}

static const char *proc_path(uint32_t pid, const char *name)
{
	static char path[64];

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	return path;
}

/* In clock ticks since the boot; 0 if it has gone. */
static uint64_t read_start(uint32_t pid)
{
	int fd = open(proc_path(pid, "stat"), O_RDONLY);
	char text[1024] = "", *field = NULL;

	if (fd < 0)
		return 0;
	if (read(fd, text, sizeof(text) - 1) > 0)
		field = strrchr(text, ')');
	close(fd);
	for (int i = 2; field && i < 22; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}

static void read_status(struct jit_process *process)
{
	FILE *status = fopen(proc_path(process->pid, "status"), "r");
	char line[512];

	if (!status)
		return;
	while (fgets(line, sizeof(line), status)) {
		const char *last = strrchr(line, '\t');

		/* The last user ID is the one that new files get. */
		if (last && !strncmp(line, "Uid:", 4))
			process->owner = strtoul(last, NULL, 10);
		else if (last && !strncmp(line, "NStgid:", 7))
			process->own_pid = strtoul(last, NULL, 10);
	}
	fclose(status);
}

static bool differ(uint64_t a_ns, uint64_t b_ns)
{
	return MAX(a_ns, b_ns) - MIN(a_ns, b_ns) > CLOCK_SLACK_NS;
}

static void identify(struct jit_process *process)
{
	uint64_t ticks = read_start(process->pid);
	uint64_t start_ns = clock_ns(CLOCK_REALTIME) -
			    clock_ns(CLOCK_BOOTTIME) +
			    ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));

	if (!ticks || (process->seen && !differ(start_ns, process->start_ns)))
		return;
	process->seen = true;
	process->start_ns = start_ns;
	read_status(process);
}

/*
 * A descriptor keeps a filesystem busy, so one is held only in another mount
 * namespace, which vanishes with its last process.
 */
static void remember_tmp(struct followed *jit)
{
	struct stat ours, theirs;
	char root[PATH_MAX] = "";

	if (stat(proc_path(jit->pid, "ns/mnt"), &theirs) ||
	    stat("/proc/self/ns/mnt", &ours) || ours.st_ino == theirs.st_ino) {
		if (readlink(proc_path(jit->pid, "root"), root,
			     sizeof(root) - 1) > 0)
			jit->root = xstrdup(root);
	} else if (nr_held < DIRECTORIES_HELD) {
		jit->tmp = open(proc_path(jit->pid, "root/tmp"),
				O_PATH | O_DIRECTORY);
		nr_held += jit->tmp >= 0;
	}
}

static void forget(struct followed *jit)
{
	if (jit->tmp >= 0) {
		close(jit->tmp);
		nr_held--;
	}
	jit_code_free(&jit->code);
	jit_code_free(&jit->former);
	free(jit->root);
	free(jit->dump);
	*jit = followed[--nr_followed];
}

static size_t code_size(const struct jit_code *code)
{
	return symtab_size(&code->entries) +
	       code->entries.nr_symbols * sizeof(*code->times);
}

static void sweep(uint32_t spared, int64_t now)
{
	static int64_t swept_ms;
	size_t size = 0;

	if (now - swept_ms < SWEEP_MS)
		return;
	swept_ms = now;
	for (size_t i = nr_followed; i--;) {
		struct followed *jit = &followed[i];

		if (now - jit->rewritten_ms > LINGER_MS)
			jit_code_free(&jit->former);
		if (jit->pid == spared)
			continue;
		if (now - jit->used_ms > LINGER_MS && process_is_gone(jit->pid))
			forget(jit);
		else if (size + code_size(&jit->code) > CACHE_BUDGET)
			jit_code_free(&jit->code);
		else
			size += code_size(&jit->code);
	}
}

static struct followed *follow(const struct jit_process *process)
{
	struct followed *jit;

	for (size_t i = 0; i < nr_followed; i++) {
		if (followed[i].pid != process->pid)
			continue;
		if (followed[i].start_ns == process->start_ns)
			return &followed[i];
		forget(&followed[i]);
		break;
	}
	jit = ARRAY_APPEND(followed, nr_followed);
	jit->pid = process->pid;
	jit->start_ns = process->start_ns;
	jit->tmp = -1;
	remember_tmp(jit);
	return jit;
}

/* A runtime maps its jitdump, so that a profiler may learn where it is. */
static void find_dump(struct followed *jit, const char *name)
{
	FILE *maps = fopen(proc_path(jit->pid, "maps"), "r");
	char line[PATH_MAX + 128];

	if (!maps)
		return;
	while (!jit->dump && fgets(line, sizeof(line), maps)) {
		const char *slash = strrchr(line, '/');

		*strchrnul(line, '\n') = '\0';
		if (slash && !strcmp(slash + 1, name))
			jit->dump = xstrdup(strchr(line, '/'));
	}
	fclose(maps);
}

struct search {
	const struct jit_process *process;
	int fd;
	struct statx file;
	const char *refusal;
};

static uint64_t time_of(const struct statx_timestamp *time)
{
	return time->tv_sec * NS_PER_SECOND + time->tv_nsec;
}

/* Anyone may write to /tmp, so believe only the process's user and root. */
static const char *refusal_of(const struct search *search)
{
	const struct statx *file = &search->file;

	if (file->stx_uid && file->stx_uid != search->process->owner)
		return "its map belongs to another user";
	if (time_of(&file->stx_ctime) + CLOCK_SLACK_NS <
	    search->process->start_ns)
		return "its map is older than the process";
	return NULL;
}

/* Does nothing once a file has been found.  Takes @path over. */
static void try_path(struct search *search, int directory, char *path)
{
	if (search->fd < 0) {
		search->fd = open_regular(directory, path, O_NOFOLLOW);
		if (search->fd < 0 && errno == EACCES)
			search->refusal = "the recorder may not read its map";
		if (search->fd >= 0 &&
		    (statx(search->fd, "", AT_EMPTY_PATH,
			   STATX_BASIC_STATS | STATX_BTIME, &search->file) ||
		     refusal_of(search))) {
			search->refusal = refusal_of(search);
			close(search->fd);
			search->fd = -1;
		}
	}
	free(path);
}

static void try_own_root(struct search *search, const struct followed *jit,
			 const char *directory, const char *name)
{
	try_path(search, AT_FDCWD,
		 xasprintf("/proc/%u/root%s%s", jit->pid, directory, name));
	if (jit->root)
		try_path(search, AT_FDCWD,
			 xasprintf("%s%s%s", jit->root, directory, name));
}

static void try_tmp(struct search *search, const struct followed *jit,
		    const char *name)
{
	try_own_root(search, jit, "/tmp/", name);
	if (jit->tmp >= 0)
		try_path(search, jit->tmp, xstrdup(name));
}

/* Returns whether what it found is a jitdump. */
static bool find_file(struct search *search, struct followed *jit,
		      const char *directory)
{
	const struct jit_process *process = search->process;
	char name[32];

	if (!jit->dump) {
		snprintf(name, sizeof(name), "perf-%u.map", process->own_pid);
		try_tmp(search, jit, name);
		try_path(search, AT_FDCWD,
			 xasprintf("/tmp/perf-%u.map", process->pid));
		if (search->fd >= 0)
			return false;
	}
	snprintf(name, sizeof(name), "jit-%u.dump", process->own_pid);
	if (!jit->dump)
		find_dump(jit, name);
	if (jit->dump)
		try_own_root(search, jit, jit->dump, "");
	try_tmp(search, jit, name);
	try_path(search, AT_FDCWD, xasprintf("/tmp/jit-%u.dump", process->pid));
	try_path(search, AT_FDCWD,
		 xasprintf("%s/jit-%u.dump", directory, process->pid));
	return true;
}

/* Of both ends of what has been read. */
static uint64_t fingerprint(int fd, off_t position)
{
	uint64_t words[64] = {}, hash = 0;
	off_t half = MIN(position, (off_t)sizeof(words) / 2);

	if (pread(fd, words, half, 0) < 0 ||
	    pread(fd, (char *)words + half, half, position - half) < 0)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		hash = hash_word(hash, words[i]);
	return hash;
}

static uint64_t stamp_of(const struct statx *file)
{
	return hash_word(hash_word(file->stx_ino, file->stx_size),
			 time_of(&file->stx_mtime));
}

static bool has_only_grown(const struct followed *jit,
			   const struct search *search)
{
	return search->file.stx_ino == jit->file.stx_ino &&
	       (search->file.stx_size > jit->file.stx_size ||
		stamp_of(&search->file) == stamp_of(&jit->file)) &&
	       fingerprint(search->fd, jit->code.position) == jit->fingerprint;
}

/*
 * A map has no times.  Its last line was written when it was last modified, and
 * the other new ones since the last look: they are spread over that time.
 */
static void date_entries(struct followed *jit, size_t first)
{
	struct jit_code *code = &jit->code;
	size_t count = code->entries.nr_symbols - first;
	uint64_t to_utc = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
	uint64_t last = time_of(&jit->file.stx_mtime);
	uint64_t earliest = first || jit->former.times ? jit->looked_ns :
							 jit->start_ns;

	if (jit->file.stx_mask & STATX_BTIME)
		earliest = MAX(earliest, time_of(&jit->file.stx_btime));
	earliest = MIN(earliest, last);
	for (size_t i = 0; i < count; i++) {
		uint64_t *time = &code->times[first + i];

		if (code->has_times)
			*time += to_utc;
		else
			*time = last -
				(last - earliest) / count * (count - 1 - i);
	}
}

/* Samples from before the file was rewritten may still await their names. */
static void start_anew(struct followed *jit, const struct search *search)
{
	if (jit->code.entries.nr_symbols) {
		jit_code_free(&jit->former);
		jit->former = jit->code;
		jit->rewritten_ns = time_of(&search->file.stx_mtime);
		jit->rewritten_ms = now_ms();
	} else {
		jit_code_free(&jit->code);
	}
	jit->code = (struct jit_code){};
}

static void read_news(struct followed *jit, const struct search *search,
		      bool is_dump)
{
	FILE *file = fdopen(search->fd, "r");
	size_t known;

	if (!file)
		die("out of memory");
	if (!has_only_grown(jit, search))
		start_anew(jit, search);
	known = jit->code.entries.nr_symbols;
	if (is_dump)
		jit_read_dump(&jit->code, file);
	else
		jit_read_map(&jit->code, file, process_is_gone(jit->pid));
	jit->has_file = true;
	jit->file = search->file;
	jit->fingerprint = fingerprint(search->fd, jit->code.position);
	date_entries(jit, known);
	fclose(file);
}

struct jit_view jit_look(struct jit_process *process, const char *directory)
{
	struct search search = { .process = process, .fd = -1 };
	uint64_t looked_ns = clock_ns(CLOCK_REALTIME);
	struct followed *jit;
	bool is_dump;

	sweep(process->pid, now_ms());
	identify(process);
	jit = follow(process);
	jit->used_ms = now_ms();
	is_dump = find_file(&search, jit, directory);
	if (search.fd >= 0)
		read_news(jit, &search, is_dump);
	jit->looked_ns = looked_ns;
	if (!jit->has_file)
		return (struct jit_view){ .refusal = search.refusal };
	return (struct jit_view){ &jit->code, &jit->former, jit->rewritten_ns,
				  stamp_of(&jit->file), NULL };
}
