/* SPDX-License-Identifier: GPL-2.0 */
/* opctl top in a terminal: drawing and keys. */
#ifndef NMIPROF_OPCTL_TOP_SCREEN_H
#define NMIPROF_OPCTL_TOP_SCREEN_H

#include "opctl/top/view.h"

/* Set the first two members, and zero the rest. */
struct screen {
	struct top_view *view;
	bool live; /* more samples will come */

	/* Set by keys, for the caller to act on. */
	bool paused, accumulate, quit;

	struct page page;
	size_t cursor, first_shown; /* lines of the page */
	char *chosen; /* the label under the cursor, once that was moved */
	bool editing, helping;
};

/*
 * False if input and output are not a terminal that curses can drive.  Messages
 * are held back until screen_close(), which exit() does too.
 */
bool screen_open(void);
void screen_close(struct screen *screen);

/* Shows the view afresh, after its profile has changed. */
void screen_update(struct screen *screen);

/* Acts on the keys that are waiting, and on a change of size. */
void screen_read_keys(struct screen *screen);

#endif
