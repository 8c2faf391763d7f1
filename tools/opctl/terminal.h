/* SPDX-License-Identifier: GPL-2.0 */
/* What is shown only to someone at a terminal: colour and progress. */
#ifndef NMIPROF_OPCTL_TERMINAL_H
#define NMIPROF_OPCTL_TERMINAL_H

#include <stdbool.h>

enum colour {
	COLOUR_PLAIN,
	COLOUR_BOLD,
	COLOUR_DIM,
	COLOUR_RED,
	COLOUR_GREEN,
	COLOUR_YELLOW,
	COLOUR_CYAN,
};

/* @fd is a terminal, and TERM does not say that it is a dumb one. */
bool is_capable_terminal(int fd);

/* Standard output is a terminal that has colour, and NO_COLOR is not set. */
bool colour_wanted(void);

/* The code that switches to @which, or "".  Not before output_redirect(). */
const char *colour(enum colour which);

/* The colour for a share of the samples, in percent. */
enum colour colour_of_share(double percent);

/*
 * If the work up to progress_end() takes more than half a second and standard
 * error is a terminal, shows "@what... N s" there meanwhile.  Uses SIGALRM.
 */
void progress_begin(const char *what);
void progress_end(void);

#endif
