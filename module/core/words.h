/* SPDX-License-Identifier: GPL-2.0 */
/* Settings as text: words, each bare or KEY=VALUE. */
#ifndef _NMIPROF_CORE_WORDS_H
#define _NMIPROF_CORE_WORDS_H

struct np_error;

#define NP_SPACES " \t\r\n"

/* As strsep(), but it skips empty words. */
char *np_next_word(char **text, const char *separators);

/*
 * Cuts @text up at spaces, and calls @take for each word until one fails.
 * @value is NULL for a bare word.
 */
int np_parse_words(char *text,
		   int (*take)(void *arg, const char *key, char *value,
			       struct np_error *why),
		   void *arg, struct np_error *why);

#endif
