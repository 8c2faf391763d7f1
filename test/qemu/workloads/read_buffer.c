// SPDX-License-Identifier: GPL-2.0
/*
 * Reads /dev/oprofile/buffer by the rules of OProfile's daemon, and so includes
 * no header of ours.  It forgets the context at every read, and ends with an
 * error at anything that the daemon would have dropped or died of.
 *
 * Usage: read_buffer WORDS <buffer, with sampling stopped.  Prints for each pair
 *	sample|caller CPU TGID TID PROGRAM-COOKIE kernel|COOKIE VALUE COUNTER
 */
#include <err.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ESCAPE (~0UL)
#define UNSET (~0UL)

struct parser {
	const unsigned long *next, *end;
	unsigned long cpu, tid, tgid, program, cookie, in_kernel;
	enum {
		NO_TRACE,
		TRACE_BEGUN,
		IN_CALLERS
	} trace;
};

static unsigned long take(struct parser *p)
{
	if (p->next == p->end)
		errx(1, "a record is cut");
	return *p->next++;
}

static void take_code(struct parser *p)
{
	unsigned long code = take(p);

	switch (code) {
	case 1:
		p->tid = take(p);
		p->program = take(p);
		if (take(p) != ESCAPE || take(p) != 7)
			errx(1, "code 1 is not followed by code 7");
		p->tgid = take(p);
		break;
	case 2:
		p->cpu = take(p);
		break;
	case 3:
		p->cookie = take(p);
		break;
	case 4:
	case 5:
		p->in_kernel = code == 4;
		break;
	case 6:
		puts("module");
		break;
	case 8:
		p->trace = TRACE_BEGUN;
		break;
	default:
		errx(1, "code %lu", code);
	}
}

static void take_pair(struct parser *p, unsigned long value)
{
	unsigned long counter = take(p);

	if (p->cpu == UNSET || p->tid == UNSET || p->in_kernel == UNSET ||
	    (!p->in_kernel && p->cookie == UNSET))
		errx(1, "a sample has no context");
	printf("%s %lu %lu %lu %lx ",
	       p->trace == IN_CALLERS ? "caller" : "sample", p->cpu, p->tgid,
	       p->tid, p->program);
	if (p->in_kernel)
		printf("kernel %lx %lu\n", value, counter);
	else
		printf("%lx %lx %lu\n", p->cookie, value, counter);
	if (p->trace == TRACE_BEGUN)
		p->trace = IN_CALLERS;
}

static void parse(const unsigned long *words, size_t count)
{
	struct parser p = { words, words + count, UNSET, UNSET,	  UNSET,
			    UNSET, UNSET,	  UNSET, NO_TRACE };

	while (p.next < p.end) {
		unsigned long word = take(&p);

		if (word == ESCAPE)
			take_code(&p);
		else
			take_pair(&p, word);
	}
}

int main(int argc, char **argv)
{
	size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
	unsigned long *words = count ? calloc(count, sizeof(*words)) : NULL;
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };

	if (!words)
		errx(2, "usage: read_buffer WORDS <buffer");
	while (poll(&input, 1, 0) > 0) {
		ssize_t size =
			read(STDIN_FILENO, words, count * sizeof(*words));

		if (size < 0)
			err(1, "read");
		if (size % sizeof(*words))
			errx(1, "a word is cut");
		parse(words, size / sizeof(*words));
	}
	free(words);
	return 0;
}
