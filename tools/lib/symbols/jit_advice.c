// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "lib/base/util.h"
#include "lib/symbols/jit_advice.h"

#define NO_MAP "its process wrote no map of its JIT code"

static const struct {
	const char *program;
	const char *advice;
} runtimes[] = {
	{ "node*", NO_MAP "; run node with --perf-basic-prof" },
	{ "deno", NO_MAP "; run deno with --v8-flags=--perf-basic-prof" },
	{ "chrom*", NO_MAP "; run it with --js-flags=--perf-basic-prof" },
	{ "java", NO_MAP
	  "; run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or 'jcmd PID Compiler.perfmap' while recording" },
	{ "dotnet", NO_MAP "; set DOTNET_PerfMapEnabled=1" },
	{ "beam*", NO_MAP "; run erl with +JPperf true" },
	{ "ruby*", NO_MAP "; run ruby with --yjit-perf" },
	{ "qemu-*", NO_MAP "; run QEMU with -perfmap" },
};

const char *jit_advice(const char *program)
{
	for (size_t i = 0; program && i < ARRAY_SIZE(runtimes); i++)
		if (!fnmatch(runtimes[i].program, basename(program), 0))
			return runtimes[i].advice;
	return NO_MAP ", such as /tmp/perf-PID.map";
}
