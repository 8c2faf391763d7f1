// SPDX-License-Identifier: GPL-2.0
/*
 * The module's own parsers of /proc/nmiprof/control and of event names.  A
 * refusal must give a printable reason, and what is accepted must be in range.
 */
#include "../unit/support/kernel/parsing.h"

#include <assert.h>

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "core/error.c"
#include "core/words.c"
#include "histogram/settings.c"
#include "pmu/event.c"
#include "pmu/request.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include "fuzz.h"

static void check_event(const struct np_event *event)
{
	struct np_event again = {};
	struct np_error why;

	assert(!np_event_parse(&again, event->name, &why));
	assert(!strcmp(again.name, event->name));
	assert(again.type == event->type && again.config == event->config);
	assert(again.user == event->user && again.kernel == event->kernel);
	assert(np_event_cycles_apart(event));
}

static void check_any_event(const char *text)
{
	struct np_event event = {};
	struct np_error why;

	if (np_event_parse_any(&event, text, &why))
		return;
	assert(event.user || event.kernel);
	assert(np_event_cycles_apart(&event));
	if (event.user && event.kernel)
		np_event_user_only(&event);
	for (const char *c = event.name; *c; c++)
		assert(isgraph((u8)*c));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct np_settings settings = {
		.request = { .event = np_event_cycles, .hz = NP_DEFAULT_HZ },
		.multiplier = 1,
	};
	char *text = strndup((const char *)data, size);
	struct np_request request = {};
	struct np_error why = {};

	check_any_event(text);
	if (np_settings_parse(&settings, text, &why)) {
		assert(why.text[0]);
		for (const char *c = why.text; *c; c++)
			assert(isprint((u8)*c));
	} else {
		assert(!np_settings_request(&settings, &request, &why));
		assert(request.source <= NP_SOURCE_TIMER);
		check_event(&request.event);
	}
	free(text);
	return 0;
}
