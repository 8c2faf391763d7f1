// SPDX-License-Identifier: GPL-2.0
/*
 * ptrace-capture [-s] [-b BYTES] CAPTURE COMMAND...: stands in for the module, on
 * x86-64.  It stops the running threads of COMMAND and its children about once a
 * millisecond, and writes their registers, mappings and stacks as a stream.  With
 * -s it takes a sample at every instruction between two SIGUSR2s instead.
 */
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/index.h"
#include "lib/base/util.h"
#include "uapi/stream.h"

#ifdef __x86_64__

#define RED_ZONE 128
#define USER32_CS 0x23

struct tracee {
	pid_t tid;
	bool interrupted;
};

static FILE *out;
static size_t stack_limit = NP_STREAM_MAX_STACK_BYTES;
static struct tracee *tracees;
static size_t nr_tracees;
static char **paths;
static size_t nr_paths;
static struct np_stream_range ranges[NP_STREAM_MAX_RANGES];
static size_t nr_ranges;
static uint32_t serial;

static void put_words(size_t count, const uint64_t *words)
{
	fwrite(words, sizeof(*words), count, out);
}

#define PUT(...)                                           \
	put_words(sizeof((uint64_t[]){ __VA_ARGS__ }) / 8, \
		  (uint64_t[]){ __VA_ARGS__ })

static void put_sized(enum np_code code, const void *head, size_t head_size,
		      const void *tail, size_t tail_size)
{
	PUT(UINT64_MAX, code, head_size + tail_size);
	fwrite(head, 1, head_size, out);
	fwrite(tail, 1, tail_size, out);
	fwrite(&(uint64_t){ 0 }, 1, -(head_size + tail_size) % 8, out);
}

static size_t peek(pid_t tid, uint64_t address, void *to, size_t size)
{
	struct iovec local = { to, size }, remote = { (void *)address, size };
	ssize_t got = process_vm_readv(tid, &local, 1, &remote, 1, 0);

	return got < 0 ? 0 : got;
}

static FILE *open_proc(pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	return fopen(path, "re");
}

/* Field @number of its stat, which is 3 or more. */
static const char *stat_field(pid_t tid, int number)
{
	static char line[1024];
	FILE *file = open_proc(tid, "stat");
	char *at = file && fgets(line, sizeof(line), file) ?
			   strrchr(line, ')') :
			   NULL;

	if (file)
		fclose(file);
	while (at && number-- > 2)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : "";
}

static uint64_t cookie_of(const char *path)
{
	struct np_stream_file file = { .flags = *path == '[' ? NP_FILE_SPECIAL :
							       0 };
	struct stat status;

	for (size_t i = 0; i < nr_paths; i++)
		if (!strcmp(paths[i], path))
			return i + 1;
	*ARRAY_APPEND(paths, nr_paths) = xstrdup(path);
	file.cookie = nr_paths;
	if (!stat(path, &status))
		file.mtime_ns = status.st_mtim.tv_sec * 1000000000ULL +
				status.st_mtim.tv_nsec;
	put_sized(NP_CODE_FILE, &file, sizeof(file), path, strlen(path) + 1);
	return file.cookie;
}

static void put_vdso(pid_t tid, const struct np_stream_range *range)
{
	static char image[65536];
	static bool sent[2];
	size_t size =
		peek(tid, range->start, image,
		     range->size < sizeof(image) ? range->size : sizeof(image));
	bool wide = image[EI_CLASS] == ELFCLASS64;

	if (!sent[wide])
		put_sized(NP_CODE_VDSO, image, size, "", 0);
	sent[wide] = true;
}

static void put_maps(pid_t tid)
{
	static uint64_t last_hash;
	FILE *file = open_proc(tid, "maps");
	struct np_stream_maps maps = {};
	uint64_t hash = 1;
	char line[4096];

	for (nr_ranges = 0; file && nr_ranges < ARRAY_SIZE(ranges) &&
			    fgets(line, sizeof(line), file);) {
		struct np_stream_range *range = &ranges[nr_ranges];
		char *at, *path = line + strcspn(line, "/[\n");

		range->start = strtoull(line, &at, 16);
		range->size = strtoull(at + 1, &at, 16) - range->start;
		if (at[3] != 'x')
			continue;
		*strchrnul(path, '\n') = '\0';
		range->offset = *path ? strtoull(at + 5, NULL, 16) :
					range->start;
		range->cookie = *path ? cookie_of(path) : 0;
		if (!strcmp(path, "[vdso]"))
			put_vdso(tid, range);
		hash = hash_word(hash_word(hash, range->start), range->size);
		hash = hash_word(hash_word(hash, range->offset), range->cookie);
		nr_ranges++;
	}
	if (file)
		fclose(file);
	/* As the module does. */
	if (hash == last_hash)
		return;
	last_hash = hash;
	maps.serial = ++serial;
	put_sized(NP_CODE_MAPS, &maps, sizeof(maps), ranges,
		  nr_ranges * sizeof(*ranges));
}

static void put_stack(pid_t tid, const struct user_regs_struct *r)
{
	static char bytes[NP_STREAM_MAX_STACK_BYTES];
	const uint64_t wide[] = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi,
				  r->rdi, r->rbp, r->rsp, r->r8,  r->r9,
				  r->r10, r->r11, r->r12, r->r13, r->r14,
				  r->r15, r->rip };
	const uint64_t narrow[] = { r->rax, r->rcx, r->rdx, r->rbx, r->rsp,
				    r->rbp, r->rsi, r->rdi, r->rip };
	uint64_t top = strtoull(stat_field(tid, 28), NULL, 10) + 64;
	bool is_wide = r->cs != USER32_CS;
	struct {
		struct np_stream_stack stack;
		uint64_t regs[ARRAY_SIZE(wide)];
	} head = { .stack = {
			   .maps_serial = serial,
			   .address = r->rsp - (is_wide ? RED_ZONE : 0),
			   .abi = is_wide ? NP_ABI_X86_64 : NP_ABI_I386,
			   .nr_regs = is_wide ? ARRAY_SIZE(wide) :
						ARRAY_SIZE(narrow),
		   } };
	size_t regs_size = head.stack.nr_regs * sizeof(uint64_t), wanted, size;

	if (r->fs_base > r->rsp && r->fs_base < top)
		top = r->fs_base;
	wanted = top - head.stack.address;
	size = peek(tid, head.stack.address, bytes,
		    wanted < stack_limit ? wanted : stack_limit);
	if (size < wanted)
		head.stack.flags = size == stack_limit ? NP_STACK_TOO_DEEP :
							 NP_STACK_ABSENT;
	memcpy(head.regs, is_wide ? wide : narrow, regs_size);
	put_sized(NP_CODE_STACK, &head, sizeof(head.stack) + regs_size, bytes,
		  size);
}

static void put_sample(pid_t tid)
{
	struct user_regs_struct regs;

	if (ptrace(PTRACE_GETREGS, tid, NULL, &regs))
		return;
	put_maps(tid);
	for (const struct np_stream_range *range = ranges;
	     range < ranges + nr_ranges; range++) {
		if (regs.rip - range->start >= range->size)
			continue;
		PUT(UINT64_MAX, NP_CODE_TASK, tid, ranges[0].cookie, UINT64_MAX,
		    NP_CODE_TGID, tid);
		PUT(UINT64_MAX, NP_CODE_TRACE_BEGIN, UINT64_MAX, NP_CODE_USER);
		PUT(UINT64_MAX, NP_CODE_COOKIE, range->cookie,
		    regs.rip - range->start + range->offset, 0);
		put_stack(tid, &regs);
		PUT(UINT64_MAX, NP_CODE_TRACE_END);
	}
}

static pid_t start(char **command)
{
	pid_t child = fork();

	if (!child) {
		raise(SIGSTOP);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	waitpid(child, NULL, WUNTRACED);
	if (ptrace(PTRACE_SEIZE, child, NULL,
		   PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
			   PTRACE_O_TRACEVFORK | PTRACE_O_EXITKILL)) {
		warn("ptrace");
		kill(child, SIGKILL);
		exit(77);
	}
	kill(child, SIGCONT);
	return child;
}

static struct tracee *tracee_of(pid_t tid)
{
	for (size_t i = 0; i < nr_tracees; i++)
		if (tracees[i].tid == tid)
			return &tracees[i];
	*ARRAY_APPEND(tracees, nr_tracees) = (struct tracee){ .tid = tid };
	return &tracees[nr_tracees - 1];
}

static void interrupt_running(void)
{
	usleep(1000);
	for (size_t i = 0; i < nr_tracees; i++)
		if (*stat_field(tracees[i].tid, 3) == 'R')
			tracees[i].interrupted = !ptrace(
				PTRACE_INTERRUPT, tracees[i].tid, NULL, NULL);
}

static void take_stop(pid_t tid, int status, bool steps)
{
	static bool stepping;
	struct tracee *tracee = tracee_of(tid);
	long signal = status >> 16 ? 0 : WSTOPSIG(status);

	if (steps && signal == SIGUSR2)
		stepping = !stepping;
	if (stepping ? signal == SIGTRAP : tracee->interrupted)
		put_sample(tid);
	if (steps && (signal == SIGUSR2 || signal == SIGTRAP))
		signal = 0;
	tracee->interrupted = false;
	ptrace(stepping ? PTRACE_SINGLESTEP : PTRACE_CONT, tid, NULL, signal);
}

int main(int argc, char **argv)
{
	static const char lines[] =
		"event 0 timer 1000000 ns 1000\nstack_bytes 1\n";
	const struct np_stream_header header = { NP_STREAM_MAGIC,
						 NP_STREAM_VERSION,
						 .word_size = 8 };
	const uint64_t counts[NP_NR_COUNTS] = {};
	bool steps = false;
	int c, status;
	pid_t child, tid;

	while ((c = getopt(argc, argv, "+sb:")) != -1) {
		if (c == 'b')
			stack_limit = parse_option_number(
				"-b", optarg, 0, NP_STREAM_MAX_STACK_BYTES);
		steps |= c == 's';
	}
	out = argc - optind < 2 ? NULL : fopen(argv[optind], "we");
	if (!out)
		die("usage: ptrace-capture [-s] [-b BYTES] CAPTURE COMMAND...");
	child = start(argv + optind + 1);
	fwrite(&header, sizeof(header), 1, out);
	put_sized(NP_CODE_START, lines, sizeof(lines), "", 0);

	while ((tid = waitpid(-1, &status, __WALL | (steps ? 0 : WNOHANG))) >=
	       0) {
		if (!tid)
			interrupt_running();
		else if (WIFSTOPPED(status))
			take_stop(tid, status, steps);
		else if (tid == child)
			break;
	}
	put_sized(NP_CODE_STOP, counts, sizeof(counts), "", 0);
	return fclose(out) || status;
}

#else

int main(void)
{
	errx(77, "only for x86-64");
}

#endif
