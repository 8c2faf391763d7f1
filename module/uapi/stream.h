/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What /dev/oprofile/buffer and /dev/oprofile/stream carry; see
 * Documentation/oprofilefs.rst.  A word is the kernel's unsigned long, and
 * every number is in the kernel's byte order.
 */
#ifndef _UAPI_NMIPROF_STREAM_H
#define _UAPI_NMIPROF_STREAM_H

#include <linux/types.h>

#define NP_STREAM_MAGIC "NMIPROF\n"
#define NP_STREAM_VERSION 1

#define NP_STREAM_MAX_EVENTS 16
/* Callers in one sample, the kernel's and the program's together. */
#define NP_STREAM_MAX_DEPTH 255
/* Processes in each of the lists "pid=" and "children=". */
#define NP_STREAM_MAX_TARGETS 256
/* Bytes in the payload of a sized record. */
#define NP_STREAM_MAX_PAYLOAD 8192

struct np_stream_header {
	char magic[8];
	__u8 version;
	__u8 word_size;
	__u8 big_endian;
	__u8 reserved[5];
};

/*
 * A word of all ones is followed by one of these.  Any other word begins a
 * pair: an address or file offset, then the number of the event.
 */
enum np_code {
	NP_CODE_TASK = 1, /* thread, cookie of its program */
	NP_CODE_CPU = 2, /* CPU */
	NP_CODE_COOKIE = 3, /* cookie; 0 for memory that no file backs */
	NP_CODE_KERNEL = 4,
	NP_CODE_USER = 5,
	NP_CODE_MODULE_LOADED = 6,
	NP_CODE_TGID = 7, /* process; directly after NP_CODE_TASK */
	NP_CODE_TRACE_BEGIN = 8,

	/* The rest are in the stream alone. */
	NP_CODE_TRACE_END = 9,

	/*
	 * From here on a word gives the bytes of the payload, which is padded
	 * to whole words.  Readers skip codes and trailing bytes that they do
	 * not know.  Strings end with a NUL.
	 */
	NP_CODE_SIZED = 32,
	NP_CODE_START = NP_CODE_SIZED, /* "key value" lines */
	NP_CODE_COUNTS = 33, /* a __u64 for each enum np_count */
	NP_CODE_STOP = 34, /* the same, and final */
	NP_CODE_COMM = 35, /* the name of the thread */
	NP_CODE_FILE = 36, /* struct np_stream_file, path */
	NP_CODE_SYMBOL = 37, /* struct np_stream_symbol, name, "[module]" */
};

/* Each counts from the last NP_CODE_START. */
enum np_count {
	NP_COUNT_ELAPSED_NS,
	NP_COUNT_BUSY_NS,
	NP_COUNT_IDLE_NS,
	NP_COUNT_TAKEN,
	NP_COUNT_STORED,
	NP_COUNT_LATE,
	NP_COUNT_CUT_STACKS,
	NP_COUNT_LOST_CPU_BUFFER,
	NP_COUNT_LOST_EVENT_BUFFER,
	NP_COUNT_LOST_NO_MM,
	NP_COUNT_LOST_NO_MAPPING,
	NP_COUNT_LOST_NO_MEMORY,
	NP_COUNT_LOST_INVALID_PC,
	NP_COUNT_LOST_THROTTLED,
	NP_COUNT_LOST_OVERRUN,
	NP_NR_COUNTS
};

#define NP_COUNT_FIRST_LOST NP_COUNT_LOST_CPU_BUFFER

#define NP_BUILD_ID_SIZE 64

/* Comes before the first use of its cookie. */
struct np_stream_file {
	__u64 cookie;
	__u64 size;
	__u64 mtime_ns;
	__u32 flags;
	__u32 build_id_size;
	__u8 build_id[NP_BUILD_ID_SIZE];
};

#define NP_FILE_DELETED 1
/* The kernel provides it, as it does "[vdso]". */
#define NP_FILE_SPECIAL 2

/*
 * Comes before the first kernel address that it covers, and replaces any
 * symbol that it overlaps.  The name is empty if the kernel knows none.
 */
struct np_stream_symbol {
	__u64 start;
	__u64 size;
	__u64 module_base; /* as in /proc/modules, or 0 */
};

#endif
