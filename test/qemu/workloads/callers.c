// SPDX-License-Identifier: GPL-2.0
/*
 * callers MODE TURNS: work under known callers, built without frame pointers.
 * The modes are in the table at the end.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#define ROUNDS 20
#define RECURSION 200

static unsigned long turns;

/* Keeps the call before it from becoming a jump. */
static inline __attribute__((always_inline)) void no_tail_call(void)
{
	__asm__ volatile("");
}

static KEEP_APART void spin(unsigned long count)
{
	while (count--)
		__asm__ volatile("");
}

static KEEP_APART void shared_inner(unsigned long count)
{
	spin(count);
	no_tail_call();
}

static KEEP_APART void shared_outer(unsigned long count)
{
	shared_inner(count);
	no_tail_call();
}

static KEEP_APART void light_twin(void)
{
	shared_outer(turns);
	no_tail_call();
}

static KEEP_APART void heavy_twin(void)
{
	shared_outer(3 * turns);
	no_tail_call();
}

/* Their stacks differ in one word, well above the leaf. */
static KEEP_APART void twins(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		light_twin();
		heavy_twin();
	}
}

static KEEP_APART int compare(const void *a, const void *b)
{
	spin(40 * turns);
	return a < b;
}

static KEEP_APART void through_qsort(void)
{
	int pair[2] = {};

	qsort(pair, 2, sizeof(pair[0]), compare);
}

static KEEP_APART void handler(int signal)
{
	(void)signal;
	spin(30 * turns);
	no_tail_call();
}

static KEEP_APART void through_signal(void)
{
	raise(SIGUSR1);
	no_tail_call();
}

static inline __attribute__((always_inline)) void inlined(void)
{
	spin(10 * turns);
	no_tail_call();
}

static KEEP_APART void through_inlining(void)
{
	inlined();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static KEEP_APART void recurse(int depth)
{
	volatile char ballast[176];

	ballast[0] = 0;
	if (depth > 1)
		recurse(depth - 1);
	else
		spin(20 * turns);
	(void)ballast[0];
}

static KEEP_APART void through_recursion(void)
{
	recurse(RECURSION);
	no_tail_call();
}

/* 40%, 30%, 10% and 20%. */
static KEEP_APART void shares(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		through_qsort();
		through_signal();
		through_inlining();
		through_recursion();
	}
}

static KEEP_APART void *in_thread(void *unused)
{
	shares();
	return unused;
}

static KEEP_APART void threads(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, in_thread, NULL))
		abort();
	pthread_join(thread, NULL);
}

static KEEP_APART void clocks(void)
{
	struct timespec now;

	for (unsigned long i = 0; i < turns; i++) {
		clock_gettime(CLOCK_MONOTONIC, &now);
		getppid();
	}
}

/* Its size is not known, and its stack is aligned afresh. */
static KEEP_APART void realigned(void)
{
	volatile char wide[64] __attribute__((aligned(64)));

	wide[0] = 0;
	burn(turns + wide[0]);
	spin(turns);
	no_tail_call();
}

/* For a tracer that steps from one SIGUSR2 to the next.  Symbols bind lazily. */
static KEEP_APART void steps(void)
{
	raise(SIGUSR2);
	through_qsort();
	through_signal();
	recurse(3);
	clocks();
	realigned();
	raise(SIGUSR2);
	no_tail_call();
}

static KEEP_APART void altstack(void)
{
	static char stack[1 << 17];
	const struct sigaction action = { .sa_handler = handler,
					  .sa_flags = SA_ONSTACK };

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) },
		    NULL);
	sigaction(SIGUSR1, &action, NULL);
	through_signal();
}

/* The pages in the middle of its frame are never in memory. */
static KEEP_APART void sparse(void)
{
	volatile char untouched[48 << 10];

	untouched[0] = 0;
	spin(turns);
	(void)untouched[0];
}

/* The child never touches the page that has main()'s frame. */
static KEEP_APART void forked(void)
{
	volatile char wide[16 << 10];

	wide[0] = 0;
	if (!fork()) {
		spin(turns);
		_exit(0);
	}
	wait(NULL);
	(void)wide[0];
}

static KEEP_APART void read_clocks(int signal)
{
	(void)signal;
	clocks();
	no_tail_call();
}

static KEEP_APART void handled(void)
{
	signal(SIGUSR1, read_clocks);
	through_signal();
	no_tail_call();
}

/* Its exit takes a while, most of it after the program is gone. */
static KEEP_APART void hoard(void)
{
	if (mmap(NULL, turns << 20, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
		 0) == MAP_FAILED)
		abort();
}

/* Puts a word on the stack that is in no file. */
static KEEP_APART void secret(void)
{
	static const char reversed[] = "hsifdrows";
	volatile char word[sizeof(reversed) - 1];

	for (size_t i = 0; i < sizeof(word); i++)
		word[i] = reversed[sizeof(word) - 1 - i];
	spin(turns);
	(void)word[0];
}

static KEEP_APART void *waits_for_ever(void *unused)
{
	pause();
	no_tail_call();
	return unused;
}

static KEEP_APART int compare_asleep(const void *a, const void *b)
{
	usleep(3 * turns);
	return a < b;
}

static KEEP_APART void nap(void)
{
	usleep(turns);
	no_tail_call();
}

/* One thread never wakes.  The other sleeps three times as long in qsort(). */
static KEEP_APART void sleeps(void)
{
	pthread_t thread;
	int pair[2] = {};

	if (pthread_create(&thread, NULL, waits_for_ever, NULL))
		abort();
	for (int i = 0; i < ROUNDS; i++) {
		qsort(pair, 2, sizeof(pair[0]), compare_asleep);
		nap();
	}
}

#ifdef __x86_64__
/* None of these has a rule.  Each counts %rdi down, or calls %rsi. */
DECLARE_BURNER(bare_leaf);
DECLARE_BURNER(bare_pusher);
DECLARE_BURNER(framed_code);
DECLARE_BURNER(framed_code_end);

__asm__(".text\n"
	".type bare_leaf, @function\n"
	"bare_leaf: dec %rdi; jnz bare_leaf; ret\n"
	".size bare_leaf, . - bare_leaf\n"
	".type bare_pusher, @function\n"
	"bare_pusher: push $0; 1: dec %rdi; jnz 1b; pop %rax; ret\n"
	".size bare_pusher, . - bare_pusher\n"
	"framed_code: push %rbp; mov %rsp, %rbp; call 1f; leave; ret\n"
	"1: push %rbp; mov %rsp, %rbp; call *%rsi; leave; ret\n"
	"framed_code_end:\n");

static KEEP_APART void calls_assembly(void)
{
	bare_leaf(turns);
	bare_pusher(turns);
	no_tail_call();
}

/* Its frame pointer is still in %rbp when the assembly runs. */
static KEEP_APART void assembly(void)
{
	burn(1);
	calls_assembly();
	no_tail_call();
}

static KEEP_APART void jit(void)
{
	size_t size = (size_t)framed_code_end - (size_t)framed_code;
	void *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void (*run)(unsigned long count, void (*callee)(unsigned long)) = code;

	memcpy(code, framed_code, size);
	run(turns, spin);
	no_tail_call();
}
#elif defined(__aarch64__)
/* It has no rule, leaves x29 as it is, and calls x1. */
void bare_caller(unsigned long count, void (*callee)(unsigned long));

__asm__(".text\n"
	".type bare_caller, %function\n"
	"bare_caller: str x30, [sp, #-16]!; blr x1; ldr x30, [sp], #16; ret\n"
	".size bare_caller, . - bare_caller\n");

static KEEP_APART __attribute__((optimize("no-omit-frame-pointer"))) void
calls_assembly(void)
{
	bare_caller(turns, spin);
	no_tail_call();
}

static KEEP_APART __attribute__((optimize("no-omit-frame-pointer"))) void
assembly(void)
{
	calls_assembly();
	no_tail_call();
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "shares", shares },	  { "threads", threads },
		{ "clocks", clocks },	  { "steps", steps },
		{ "altstack", altstack }, { "sparse", sparse },
		{ "twins", twins },	  { "secret", secret },
		{ "sleeps", sleeps },	  { "forked", forked },
		{ "handled", handled },	  { "hoard", hoard },
#ifdef __x86_64__
		{ "assembly", assembly }, { "jit", jit },
#elif defined(__aarch64__)
		{ "assembly", assembly },
#endif
	};

	signal(SIGUSR1, handler);
	for (size_t i = 0; argc == 3 && i < sizeof(modes) / sizeof(modes[0]);
	     i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			turns = strtoul(argv[2], NULL, 10);
			modes[i].run();
			return 0;
		}
	}
	fputs("usage: callers MODE TURNS\n", stderr);
	return 2;
}
