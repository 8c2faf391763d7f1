# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of names.  The programs find their own file offsets in
# /proc/self/maps, so the answers owe nothing to the code under test.

. "$SRC/test/unit/support/views.sh"

write_program() {
	cat >where.c <<-'EOF'
		#include <stdio.h>
		void where(void *code)
		{
			unsigned long at = (unsigned long)code + 1, start, end, offset;
			FILE *maps = fopen("/proc/self/maps", "r");
			char line[999], path[999];

			while (fgets(line, sizeof(line), maps))
				if (sscanf(line, "%lx-%lx %*s %lx %*s %*s %s", &start, &end, &offset, path) == 4 &&
				    start <= at && at < end)
					printf("sample 0 1 %s|%lx\n", path, at - start + offset);
		}
	EOF
	cat >prog.c <<-'EOF'
		void where(void *code);
		static int hidden(int n) { return n * 3; }
		int shown(int n) { return n * 5; }
		int main(void) { where(hidden); where(shown); return 0; }
	EOF
}

build() {
	write_program
	cc -o prog prog.c where.c "$@"
}

# Standard input is samples.  "name" has them named as they would be live.
record() {
	{ echo 'event cycles 1 0' && cat && echo "${1-}"; } | make-recording >nmiprof.pb.gz
}

names() {
	opctl report --tsv "$@" 2>err | cut -f 4 | sed 's/^0x.*/-/' | LC_ALL=C sort | paste -s -d ' '
}
