# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The cost of a histogram sample beside perf's, in guest instructions.
#
# A loop times itself, and a nanosecond is one instruction.  What it takes
# beyond an unprofiled run, over the samples, is the whole cost of a sample.
#
# machine: kernel=6.12 pmu=intel icount=0 append=nmi_watchdog=0
# modules: msr
# needs: perf
# files: test/qemu/guest/histogram.sh

# shellcheck source=../qemu/guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

PERIOD=100000

# cost RESULT-FILE: prints the instructions and the MSR accesses a sample
cost() {
	awk -v period=$PERIOD 'NR == 1 { bare = $1 } NR == 2 {
		samples = $1 / period
		printf "%.0f %.1f", ($1 - bare) / samples, $2 / samples
	}' bare "$1"
}

# assert_sampled WHO SAMPLES RESULT-FILE: as many as cost() reckons with
assert_sampled() {
	due=$(awk -v period=$PERIOD '{ print $1 / period }' "$3")
	assert_between "$1's samples" "$2" "$(calc "$due * 0.98")" \
		"$(calc "$due * 1.1")"
}

# compare SOURCE PERF-EVENT TARGET MODE TURNS
compare() {
	perf record -q -a -e "$2" -c $PERIOD -o perf.data \
		timed_loop "$4" "$5" >theirs
	assert_sampled perf "$(perf report -i perf.data --stats |
		awk '/SAMPLE events/ { print $3; exit }')" theirs

	control source="$1" period=$PERIOD
	profile timed_loop "$4" "$5" >ours
	assert_sampled nmiprof $(($(status samples) - $(status lost))) ours

	# shellcheck disable=SC2046 # four figures
	set -- "histogram sample on $1, $4 load" "$3" $(cost ours) $(cost theirs)
	echo "$1: $3 instructions, perf $5; MSR accesses $4, perf $6"
	[ -z "$2" ] || against_target "$1, to perf's" "$(calc "$3 / $5")" "$2"
}

# compare_sources MODE TURNS
compare_sources() {
	insmod /nmiprof.ko profile=off
	await_entropy
	sleep 30 # Work left over from boot would land in the first run.
	timed_loop "$@" >bare
	insmod /empty_handler.ko period=$PERIOD
	timed_loop "$@" >empty
	rmmod empty_handler
	compare pmu cycles 0.28 "$@"
	compare perf cycles '' "$@"
	against_target "histogram sample on perf, $1 load, over an empty handler's $(cost empty | cut -d ' ' -f 1)" \
		$(($(cost ours | cut -d ' ' -f 1) - $(cost empty | cut -d ' ' -f 1))) 100
	compare timer cpu-clock 0.52 "$@"
}

test_user_load() {
	compare_sources user 700000000
}

test_kernel_load() {
	compare_sources kernel 10000
}
