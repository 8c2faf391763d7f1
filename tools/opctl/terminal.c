// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "opctl/terminal.h"

#define TICK_US 500000
#define TICKS_PER_SECOND (1000000 / TICK_US)
#define CLEAR_LINE "\033[K"

#define HOT_PERCENT 10
#define WARM_PERCENT 1

static const char *progress_label;
static volatile sig_atomic_t progress_ticks;

bool is_capable_terminal(int fd)
{
	return isatty(fd) && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0;
}

bool colour_wanted(void)
{
	static int wanted = -1;

	if (wanted < 0)
		wanted = is_capable_terminal(STDOUT_FILENO) &&
			 !*(getenv("NO_COLOR") ?: "");
	return wanted;
}

const char *colour(enum colour which)
{
	static const char *const codes[] = {
		[COLOUR_PLAIN] = "\033[0m",  [COLOUR_BOLD] = "\033[1m",
		[COLOUR_DIM] = "\033[2m",    [COLOUR_RED] = "\033[31m",
		[COLOUR_GREEN] = "\033[32m", [COLOUR_YELLOW] = "\033[33m",
		[COLOUR_CYAN] = "\033[36m",
	};

	return colour_wanted() ? codes[which] : "";
}

enum colour colour_of_share(double percent)
{
	if (percent >= HOT_PERCENT)
		return COLOUR_RED;
	return percent >= WARM_PERCENT ? COLOUR_YELLOW : COLOUR_PLAIN;
}

static void show(const char *text)
{
	/* There is nobody to tell if this fails. */
	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		return;
}

/* A signal handler, so it has to do without printf(). */
static void show_progress(int signal __maybe_unused)
{
	unsigned int seconds = (++progress_ticks + 1) / TICKS_PER_SECOND;
	char digits[16] = {}, *first = &digits[sizeof(digits) - 1];
	int saved_errno = errno;

	for (; seconds; seconds /= 10)
		*--first = '0' + seconds % 10;
	show(progress_label);
	show("... ");
	show(first);
	/* Back at the margin, a warning overwrites the line. */
	show(" s" CLEAR_LINE "\r");
	errno = saved_errno;
}

void progress_begin(const char *what)
{
	const struct itimerval timer = { { 0, TICK_US }, { 0, TICK_US } };
	const struct sigaction action = {
		.sa_handler = show_progress,
		.sa_flags = SA_RESTART,
	};

	if (!is_capable_terminal(STDERR_FILENO))
		return;
	progress_label = what;
	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
}

void progress_end(void)
{
	const struct itimerval off = {};

	if (!progress_label)
		return;
	setitimer(ITIMER_REAL, &off, NULL);
	if (progress_ticks)
		show(CLEAR_LINE);
	progress_ticks = 0;
	progress_label = NULL;
}
