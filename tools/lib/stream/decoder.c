// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "lib/stream/decoder.h"

size_t stream_reject(struct stream *stream, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&stream->error, format, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	return INCOMPLETE;
}
