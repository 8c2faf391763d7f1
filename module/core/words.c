// SPDX-License-Identifier: GPL-2.0
/* Settings as text: words, each bare or KEY=VALUE. */
#include <linux/string.h>

#include "core/words.h"

char *np_next_word(char **text, const char *separators)
{
	char *word;

	do {
		word = strsep(text, separators);
	} while (word && !*word);
	return word;
}

int np_parse_words(char *text,
		   int (*take)(void *arg, const char *key, char *value,
			       struct np_error *why),
		   void *arg, struct np_error *why)
{
	char *word;
	int err = 0;

	while (!err && (word = np_next_word(&text, NP_SPACES))) {
		const char *key = strsep(&word, "=");

		err = take(arg, key, word, why);
	}
	return err;
}
