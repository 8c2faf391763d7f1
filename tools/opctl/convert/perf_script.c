// SPDX-License-Identifier: GPL-2.0
/*
 * A sample is a line, with its frames below it, or with one frame at its end:
 *
 *	COMM [PID/]TID [[CPU]] SECONDS: PERIOD EVENT:
 *		ADDRESS SYMBOL+OFFSET (IMAGE)
 *
 * Most fields can be left out, and a comm may look like any of them.  So the
 * line is read outwards from the time, or else from the event.
 */
#include <math.h>

#include "lib/base/escape.h"
#include "opctl/convert/perf_script.h"

#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define MAX_WORDS 16
/* Periods whose standard deviation is more of their mean earn a warning. */
#define UNEVEN_PERIODS 0.5

struct word {
	const char *start;
	size_t length;
};

struct heading {
	struct word comm, event;
	uint32_t pid, tid, cpu;
	uint64_t time_ns, period;
	const char *rest;
};

struct reader {
	struct text *text;
	struct profile *profile;
	uint64_t first_ns;
	struct {
		double sum, squares;
	} periods[PROFILE_MAX_EVENTS];

	/* The sample so far, if event is not PROFILE_NONE. */
	uint32_t event, context;
	uint32_t frames[PROFILE_MAX_DEPTH];
	unsigned int depth;
	bool cut, frame_in_heading;
};

static size_t split(const char *line, struct word words[MAX_WORDS])
{
	size_t count = 0;

	while (*(line += strspn(line, TEXT_SPACE)) && count < MAX_WORDS) {
		words[count] = (struct word){ line, strcspn(line, TEXT_SPACE) };
		line += words[count++].length;
	}
	return count;
}

static const char *end_of(const struct word *word)
{
	return word->start + word->length;
}

static bool is_number(const struct word *word)
{
	return strspn(word->start, DIGITS) == word->length;
}

static bool is_event(const struct word *word)
{
	return word->length > 1 && end_of(word)[-1] == ':';
}

static bool parse_time(const struct word *word, uint64_t *time_ns)
{
	size_t whole = strspn(word->start, DIGITS);
	const char *digit = word->start + whole + 1;

	if (!whole || whole > 10 || digit[-1] != '.' || !is_event(word) ||
	    digit + strspn(digit, DIGITS) + 1 != end_of(word))
		return false;
	*time_ns = strtoull(word->start, NULL, 10);
	for (int i = 0; i < 9; i++)
		*time_ns = 10 * *time_ns + (*digit == ':' ? 0 : *digit++ - '0');
	return true;
}

/* Returns where it ends, or NULL.  perf gives -1 for one that is unknown. */
static const char *parse_id(const char *at, uint32_t *id)
{
	size_t length = strspn(at, DIGITS);

	*id = PROFILE_NONE;
	if (!strncmp(at, "-1", 2))
		return at + 2;
	if (!length || length > 9)
		return NULL;
	*id = strtoul(at, NULL, 10);
	return at + length;
}

static bool parse_cpu(const struct word *word, uint32_t *cpu)
{
	const char *end = parse_id(word->start + 1, cpu);

	if (*word->start == '[' && end && *end == ']' &&
	    end + 1 == end_of(word))
		return true;
	*cpu = PROFILE_NONE;
	return false;
}

static bool parse_task(const struct word *word, struct heading *heading)
{
	const char *end = parse_id(word->start, &heading->tid);

	if (end && *end == '/') {
		heading->pid = heading->tid;
		end = parse_id(end + 1, &heading->tid);
	}
	if (end == end_of(word))
		return true;
	heading->pid = heading->tid = PROFILE_NONE;
	return false;
}

/* Reads the @count words that say who ran.  False if they have no number. */
static bool parse_who(const struct word *words, size_t count,
		      struct heading *heading)
{
	size_t left = count;

	if (left && parse_cpu(&words[left - 1], &heading->cpu))
		left--;
	if (left && parse_task(&words[left - 1], heading))
		left--;
	heading->comm.start = words[0].start;
	heading->comm.length =
		left ? end_of(&words[left - 1]) - words[0].start : 0;
	return left < count;
}

/* Reads the period and the event, if those are what the words begin with. */
static void parse_what(const struct word *words, size_t count,
		       struct heading *heading)
{
	if (count && is_number(words) && (count == 1 || is_event(words + 1))) {
		heading->period = strtoull(words->start, NULL, 10);
		heading->rest = end_of(words++);
		count--;
	}
	if (count && is_event(words)) {
		heading->event =
			(struct word){ words->start, words->length - 1 };
		heading->rest = end_of(words);
	}
}

static bool parse_heading(const char *line, struct heading *heading)
{
	struct word words[MAX_WORDS];
	size_t count = split(line, words);

	*heading = (struct heading){ .event = { "samples", strlen("samples") },
				     .pid = PROFILE_NONE,
				     .tid = PROFILE_NONE,
				     .cpu = PROFILE_NONE,
				     .time_ns = TIME_UNKNOWN };
	for (size_t i = 0; i < count; i++) {
		if (!parse_time(&words[i], &heading->time_ns))
			continue;
		heading->rest = end_of(&words[i]);
		parse_who(words, i, heading);
		parse_what(words + i + 1, count - i - 1, heading);
		return true;
	}
	for (size_t i = 2; i < count; i++) {
		if (!is_event(&words[i]))
			continue;
		if (i > 2 && is_number(&words[i - 1]) &&
		    parse_who(words, i - 1, heading))
			parse_what(words + i - 1, 2, heading);
		else if (parse_who(words, i, heading))
			parse_what(words + i, 1, heading);
		else
			continue;
		return true;
	}
	return false;
}

bool is_perf_script_line(const char *line)
{
	struct heading heading;

	return parse_heading(line, &heading);
}

/* Takes " (IMAGE)" off the end.  Both a symbol and a path may hold brackets. */
static const char *take_image(char *text)
{
	size_t length = strlen(text), open = 0;

	if (!length || text[length - 1] != ')')
		return NULL;
	for (size_t at = length; at--;) {
		open += (text[at] == ')') - (text[at] == '(');
		if (open)
			continue;
		if (at && text[at - 1] != ' ')
			return NULL;
		text[at ? at - 1 : 0] = text[length - 1] = '\0';
		return text + at + 1;
	}
	return NULL;
}

static bool parse_frame(char *line, struct text_frame *frame)
{
	char *address = line + strspn(line, TEXT_SPACE), *offset;
	char *symbol = address + strspn(address, HEX_DIGITS);

	if (symbol == address || symbol - address > 16 ||
	    !strchr(TEXT_SPACE, *symbol))
		return false;
	frame->address = strtoull(address, NULL, 16);
	symbol += strspn(symbol, TEXT_SPACE);
	frame->image = take_image(symbol) ?: "[unknown]";
	offset = strrchr(symbol, '+');
	if (offset && !strncmp(offset, "+0x", 3))
		*offset = '\0';
	frame->symbol = *symbol && strcmp(symbol, "[unknown]") != 0 ? symbol :
								      NULL;

	/* perf prints this in place of the image. */
	if (!strcmp(frame->image, "inlined"))
		frame->image = "[inlined]";
	if (!strncmp(frame->image, "[kernel.", strlen("[kernel.")))
		frame->image = "[kernel]";
	frame->kernel = !strcmp(frame->image, "[kernel]") ||
			(frame->address >> 63 && frame->symbol);
	return true;
}

static void add_frame(struct reader *reader, const struct text_frame *frame)
{
	if (reader->frame_in_heading)
		reader->depth = 0;
	reader->frame_in_heading = false;
	/* With this, perf marks where it could unwind no further. */
	if (reader->depth == PROFILE_MAX_DEPTH ||
	    (reader->depth && frame->address == UINT64_MAX))
		reader->cut = true;
	else
		reader->frames[reader->depth++] =
			text_add_frame(reader->profile, frame);
}

static void end_sample(struct reader *reader)
{
	if (reader->event == PROFILE_NONE)
		return;
	if (!reader->depth)
		add_frame(reader, &(struct text_frame){ .image = "[unknown]" });
	profile_add_sample(reader->profile, reader->event, reader->context,
			   reader->frames, reader->depth, 1);
	reader->profile->tally[TALLY_CUT_STACKS] += reader->cut;
	reader->event = PROFILE_NONE;
	reader->depth = 0;
	reader->cut = false;
}

static uint32_t find_event(struct profile *profile, const struct word *word)
{
	char name[EVENT_NAME_LIMIT + 1];
	struct event event = { .name = name };
	uint32_t found;

	snprintf(name, sizeof(name), "%.*s", (int)word->length, word->start);
	found = profile_find_event(profile, name);
	if (found != PROFILE_NONE)
		return found;
	event.clock = !strncmp(name, "cpu-clock", strlen("cpu-clock")) ||
		      !strncmp(name, "task-clock", strlen("task-clock"));
	return profile_add_event(profile, &event);
}

static uint32_t add_context(struct reader *reader,
			    const struct heading *heading)
{
	uint64_t *duration = &reader->profile->tally[TALLY_DURATION_NS];
	char *comm = xstrndup(heading->comm.start, heading->comm.length);
	struct context context = CONTEXT_UNKNOWN;
	uint32_t id;

	context.comm = comm;
	context.pid = heading->pid;
	context.tid = heading->tid;
	context.cpu = heading->cpu;
	if (heading->time_ns != TIME_UNKNOWN) {
		if (reader->first_ns == TIME_UNKNOWN)
			reader->first_ns = heading->time_ns;
		if (heading->time_ns >= reader->first_ns)
			context.time_ns = heading->time_ns - reader->first_ns;
		if (context.time_ns != TIME_UNKNOWN &&
		    context.time_ns > *duration)
			*duration = context.time_ns;
	}
	id = profile_add_context(reader->profile, &context);
	free(comm);
	return id;
}

/* Options such as --show-lost-events add lines that are no samples. */
static bool read_side_record(struct reader *reader, const char *record)
{
	static const char lost[] = "PERF_RECORD_LOST lost ";

	if (!strncmp(record, lost, strlen(lost)))
		reader->profile->tally[TALLY_LOST_CPU_BUFFER] +=
			(uint32_t)strtoul(record + strlen(lost), NULL, 10);
	return !strncmp(record, "PERF_RECORD_", strlen("PERF_RECORD_"));
}

static void begin_sample(struct reader *reader, const struct heading *heading)
{
	char *rest = reader->text->line + (heading->rest - reader->text->line);
	double period = heading->period;
	struct text_frame frame;

	if (read_side_record(reader, heading->event.start) ||
	    read_side_record(reader, rest + strspn(rest, TEXT_SPACE)))
		return;
	reader->event = find_event(reader->profile, &heading->event);
	if (reader->event == PROFILE_NONE) {
		text_reject(reader->text, "there are over 64 events");
		return;
	}
	reader->periods[reader->event].sum += period;
	reader->periods[reader->event].squares += period * period;
	reader->context = add_context(reader, heading);
	if (parse_frame(rest, &frame)) {
		add_frame(reader, &frame);
		reader->frame_in_heading = true;
	}
}

static void read_line(struct reader *reader, char *line)
{
	struct heading heading;
	struct text_frame frame;

	/* perf indents a frame with a tab, which an editor may have expanded. */
	if (*line != '\t' && parse_heading(line, &heading)) {
		end_sample(reader);
		begin_sample(reader, &heading);
	} else if (!strchr(TEXT_SPACE, *line)) {
		if (!read_side_record(reader, line))
			text_reject(
				reader->text,
				"it is neither a sample of perf script nor an indented frame");
	} else if (reader->event != PROFILE_NONE && parse_frame(line, &frame)) {
		add_frame(reader, &frame);
	}
	/* What else is indented adds to a frame, as the field srcline does. */
}

static void set_period(const struct reader *reader, uint32_t id)
{
	struct event *event = &reader->profile->events[id];
	double mean = reader->periods[id].sum / event->samples;
	double variance =
		reader->periods[id].squares / event->samples - mean * mean;

	event->period = mean < 0x1p62 ? llround(mean) : 0;
	if (variance > pow(UNEVEN_PERIODS * mean, 2))
		warnx("the period of %s varies widely; shares are of samples, where perf's are of periods ('perf record -c' keeps it fixed)",
		      escape(event->name));
}

void perf_script_read(struct text *text, struct profile *profile)
{
	struct reader reader = { .text = text,
				 .profile = profile,
				 .first_ns = TIME_UNKNOWN,
				 .event = PROFILE_NONE };

	profile_set_info(profile, INFO_SOURCE, "perf script");
	do {
		read_line(&reader, text->line);
	} while (text_next(text));
	end_sample(&reader);
	if (!profile->nr_events)
		text_reject(text, "the text ends with no sample");
	for (uint32_t i = 0; i < profile->nr_events && !text->error; i++)
		set_period(&reader, i);
}
