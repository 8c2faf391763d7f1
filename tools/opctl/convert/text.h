/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of other tools' text share.  Nothing in it is trusted. */
#ifndef NMIPROF_OPCTL_CONVERT_TEXT_H
#define NMIPROF_OPCTL_CONVERT_TEXT_H

#include "lib/base/util.h"
#include "lib/profile/profile.h"

#define TEXT_LINE_LIMIT (4 << 20)
#define TEXT_SPACE " \t"

/* Set the first two members, and zero the rest. */
struct text {
	FILE *file;
	const char *name;

	char *line; /* without the white space at its end */
	size_t number;
	char *error;

	/* private: */
	char *buffer;
};

/* Moves on to the next line that is not blank or a comment, if there is one. */
bool text_next(struct text *text);

/* Sets ->error, which ends the text. */
void text_reject(struct text *text, const char *why);

void text_free(struct text *text);

struct text_frame {
	const char *image;
	bool kernel;
	uint64_t address;
	const char *symbol; /* may be NULL */
};

/* Returns its location. */
uint32_t text_add_frame(struct profile *profile,
			const struct text_frame *frame);

#endif
