# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The bytes that time adds to a recording: the same samples, which perf takes on
# the host, are written with their quarter of a second and without.

# compare WHAT COMMAND...
compare() {
	what=$1
	shift
	perf record -q -e cpu-clock -o probe true || skip "perf may not sample here"
	for run in 1000000: 1000000:-g 100000:; do
		period=${run%:*} stacks=${run#*:}
		perf record -q ${stacks:+"$stacks"} -N -e cpu-clock -c "$period" \
			--sample-cpu -o perf.data "$@" >/dev/null
		perf script --show-mmap-events --show-task-events --no-demangle --no-inline \
			-F comm,pid,tid,cpu,time,ip,sym,symoff,dso |
			awk -v period="$period" -f "$SRC/test/bench/perf-samples.awk" >samples
		timed=$(make-recording <samples | wc -c)
		bare=$(grep -v '^time' samples | make-recording | wc -c)
		title="$what, $((1000000000 / period)) Hz${stacks:+, stacks}"
		echo "$title: $(grep -c ^sample samples) samples, $timed bytes, $bare without times"
		against_target "$title, percent of bytes for time" \
			"$(calc "100 * ($timed - $bare) / $bare")" 15
	done
}

# Its 100 instructions are equally hot, which is the worst case.
host_test_steady_loop() {
	compare "steady loop" comings loop 1000000000
}

host_test_tight_loop() {
	echo 'int main(void) { for (volatile long i = 0; i < 3000000000; i++); }' >tight.c
	cc -O2 -o tight tight.c
	compare "tight loop" "$PWD/tight"
}

host_test_interpreter() {
	compare python3 python3 -c 'for i in range(8000000): sorted({i, i % 7, i % 11})'
}

host_test_short_processes() {
	compare "short processes" comings exec 2000 comings loop 300000
}
