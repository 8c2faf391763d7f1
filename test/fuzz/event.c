// SPDX-License-Identifier: GPL-2.0
/*
 * Events as opctl's -e and the old commands take them.  What is accepted must
 * reach the module as one word, since white space would start another setting.
 */
// links: opctl legacy
// options: -fork=1 -close_fd_mask=2 -max_len=256
#include <string.h>

#include "lib/client/oldevents.h"
#include "opctl/commands.h"
#include "legacy/event_spec.h"
#include "opctl/record/options.h"
#include "refusal.h"

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	check_reason(format, args);
	va_end(args);
	longjmp(refused, 1);
}

static void check_name(const char *name)
{
	assert(*name && !strpbrk(name, " \t\r\n"));
}

static void check_option(const char *text)
{
	struct sampling sampling = {};
	const struct session_options *options = &sampling.session;

	if (setjmp(refused))
		return;
	assert(sampling_option(&sampling, 'e', text, NULL));
	assert(options->nr_events || options->wall);
	for (unsigned int i = 0; i < options->nr_events; i++)
		check_name(options->events[i].name);
}

static void check_old_form(const char *text, bool has_count)
{
	struct event_spec spec;

	if (setjmp(refused))
		return;
	spec = event_spec_parse(text, has_count);
	assert(spec.kernel || spec.user);
	assert(spec.count || !has_count || (spec.old && spec.old->clock));
	check_name(event_spec_translate(&spec, true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);

	check_option(text);
	check_old_form(text, true);
	check_old_form(text, false);
	free(text);
	return 0;
}
