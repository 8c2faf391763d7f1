// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "lib/base/escape.h"
#include "lib/pprof/foreign.h"
#include "lib/pprof/recording.h"
#include "opctl/convert/convert.h"
#include "opctl/convert/folded.h"
#include "opctl/convert/perf_script.h"

char *convert_text(struct profile *profile, FILE *file, const char *name)
{
	struct text text = { .file = file, .name = name };

	if (!text_next(&text)) {
		if (!text.error)
			fail(&text.error, "%s holds no samples", escape(name));
	} else if (is_perf_script_line(text.line)) {
		perf_script_read(&text, profile);
	} else if (is_folded_line(text.line)) {
		folded_read(&text, profile);
	} else {
		text_reject(
			&text,
			"it is neither a sample of perf script nor a folded stack, as 'main;work 12' is");
	}
	profile_set_info(profile, INFO_LOSSES, "unknown");
	text_free(&text);
	return text.error;
}

/* These bytes are in the tags of any pprof file, or the step of a histogram. */
bool convert_is_text(const char *start, size_t size, const char *name)
{
	if (size >= 2 &&
	    (!memcmp(start, "\xff\xfe", 2) || !memcmp(start, "\xfe\xff", 2)))
		die("%s is in UTF-16; convert it with: iconv -f UTF-16 -t UTF-8",
		    escape(name));
	return !memchr(start, 0, size) && !memchr(start, 0x08, size) &&
	       !memchr(start, 0x12, size);
}

/* The bytes that were looked at, and then the rest of the file. */
static ssize_t read_source(void *cookie, char *to, size_t room)
{
	struct convert_source *source = cookie;
	size_t size = MIN(source->size, room);
	int got, status;

	if (size) {
		memcpy(to, source->start, size);
		source->start += size;
		source->size -= size;
		return size;
	}
	got = gzread(source->file, to, room);
	gzerror(source->file, &status);
	if (status == Z_ERRNO)
		die_errno("cannot read %s", escape(source->name));
	if (status != Z_OK)
		die("cannot read %s: its gzip data is %s", escape(source->name),
		    status == Z_BUF_ERROR ? "cut short" : "damaged");
	return got;
}

void convert_add_text(struct profile *profile, struct convert_source source)
{
	FILE *file = fopencookie(
		&source, "r", (cookie_io_functions_t){ .read = read_source });
	struct profile part = {};
	char *error;

	if (!file)
		die("out of memory");
	error = convert_text(&part, file, source.name);
	if (error || !recording_add(profile, &part, source.name, NULL, &error))
		die("%s", error);
	profile_free(&part);
	fclose(file);
}

void convert_refuse_perf_data(const void *start, size_t size, const char *name)
{
	char *error = foreign_refuse_perf_data(start, size, name);

	if (error)
		die("%s", error);
}

bool convert_add_pprof(struct profile *profile, const void *data, size_t size,
		       const char *name)
{
	char *error;

	if (!foreign_is_pprof(data, size))
		return false;
	if (!recording_read_unpacked(profile, data, size, name, NULL, &error))
		die("%s", error);
	return true;
}
