# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The cost of opctl record beside perf record, in guest instructions.
#
# A load of fixed work is timed on one CPU, where a nanosecond is an instruction.
# What it takes beyond an unprofiled run, over the samples, is the whole cost of
# a sample, with the recorder's naming, compressing and syncing.
#
# machine: kernel=6.12 pmu=intel icount=0 append=nmi_watchdog=0
# needs: perf
# files: test/qemu/guest/record.sh
# timeout: 3600

# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../qemu/guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

PERIOD=100000

settle() {
	load
	head -c 1 /dev/urandom >/dev/null
	sleep 30 # Work left over from boot would land in the first run.
}

# cost SAMPLES RESULT-FILE
# A counter may stand still in the handler, so fewer than are due may be taken.
# Those beyond were taken before or after the load.
cost() {
	due=$(($(cat "$2") / PERIOD))
	assert_between samples "$1" $((due * 90 / 100)) $((due * 120 / 100))
	echo $((($(cat "$2") - $(cat bare)) / ($1 < due ? $1 : due)))
}

# row WHAT OURS THEIRS UNIT TARGET
row() {
	echo "$1: $2 $4, perf $3"
	against_target "$1, to perf's" "$(calc "$2 / $3")" "$5"
}

# compare WHAT TARGET CALL-GRAPH COMMAND...: on each of $sources
compare() {
	what=$1${3:+, fp stacks} target=$2 stacks=${3:+--call-graph=$3}
	shift 3
	perf record -q -a ${stacks:+"$stacks"} -e cycles -c $PERIOD stopwatch "$@" >theirs
	theirs=$(cost "$(perf report --stats |
		awk '/SAMPLE events/ { print $3; exit }')" theirs)
	rm perf.data

	for source in $sources; do
		opctl record -q -a ${stacks:+"$stacks"} --source "$source" \
			-e cycles/$PERIOD stopwatch "$@" >ours
		ours=$(cost "$(status stored)" ours)
		if [ "$source" = pmu ]; then
			row "$what" "$ours" "$theirs" instructions "$target"
		else
			echo "$what, on $source: $ours instructions"
		fi
	done
}

# compare_both WHAT COMMAND...
compare_both() {
	name=$1
	shift
	# Where things are mapped changes the work of an exec by as much as 1%.
	echo 0 >/proc/sys/kernel/randomize_va_space
	settle
	"$@" # The first run fills the kernel's caches.
	stopwatch "$@" >bare
	compare "$name" 0.45 '' "$@"
	compare "$name" 0.55 fp "$@"
	drift=$(($(stopwatch "$@") - $(cat bare)))
	echo "a second unprofiled run differs by $((drift * PERIOD / $(cat bare))) a sample"
}

test_steady_loop() {
	sources='pmu perf'
	compare_both "steady loop" comings loop 100000000
}

test_fork_heavy() {
	sources=pmu
	compare_both "fork and exec" comings exec 2000 comings loop 20000
}

test_start_to_exit() {
	cold=$(stopwatch opctl record -q true)
	umount $OP
	rmmod nmiprof
	settle
	theirs=$(($(stopwatch perf record -q -o perf.data true) / 1000000))
	row "record true" $(($(stopwatch opctl record -q true) / 1000000)) \
		"$theirs" ms 0.10
	row "the same, loading too" $((cold / 1000000)) "$theirs" ms 0.10
}
