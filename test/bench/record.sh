# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The cost of opctl record beside perf record, in guest instructions.
#
# A load of fixed work is timed on one CPU, where a nanosecond is an instruction.
# What it takes beyond an unprofiled run, over the samples, is the whole cost of
# a sample, with the recorder's naming, compressing and syncing.
#
# machine: kernel=6.12 pmu=intel icount=0 append=nmi_watchdog=0
# modules: msr
# needs: perf
# files: test/qemu/guest/record.sh
# timeout: 3600

# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../qemu/guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

PERIOD=100000
# The emulator's; see Documentation/emulator.rst.
MSR_ACCESS_TALLY=$((0x400000ff))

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

msr_accesses() {
	dd if=/dev/cpu/0/msr bs=8 count=1 iflag=skip_bytes skip=$MSR_ACCESS_TALLY 2>/dev/null |
		od -An -tu8
}

# traffic SAMPLES ACCESSES-BEFORE BYTES
traffic() {
	printf '%.1f MSR accesses and %.0f bytes' \
		"$(calc "($(msr_accesses) - $2) / $1")" "$(calc "$3 / $1")"
}

# record_with SOURCE COMMAND...: sets $ours, and $our_traffic, whose bytes are all that
# opctl, its workers and the load read
record_with() {
	source=$1 before=$(msr_accesses)
	shift
	# shellcheck disable=SC2016 # for the inner shell
	sh -c '"$@" >ours && cat /proc/$$/io' sh opctl record -q -a ${stacks:+"$stacks"} \
		--source "$source" -e cycles/$PERIOD stopwatch "$@" >io
	ours=$(cost "$(status stored)" ours)
	our_traffic=$(traffic "$(status stored)" "$before" "$(field rchar: io)")
}

# compare WHAT CALL-GRAPH TARGET TARGET-OVER-EMPTY COMMAND...
compare() {
	what=$1${2:+, fp stacks} stacks=${2:+--call-graph=$2} target=$3 over_empty=$4
	shift 4
	before=$(msr_accesses)
	perf record -q -a ${stacks:+"$stacks"} -e cycles -c $PERIOD stopwatch "$@" >theirs
	samples=$(perf report --stats | awk '/SAMPLE events/ { print $3; exit }')
	theirs=$(cost "$samples" theirs)
	their_traffic=$(traffic "$samples" "$before" "$(wc -c <perf.data)")
	rm perf.data

	record_with pmu "$@"
	row "$what" "$ours" "$theirs" instructions "$target"
	echo "$what: $our_traffic, perf $their_traffic"
	[ -n "$over_empty" ] || return 0

	record_with perf "$@"
	empty=$(cost $(($(cat empty) / PERIOD)) empty)
	echo "$what, on perf: $ours instructions, $our_traffic; an empty handler $empty"
	against_target "$what, on perf, over an empty handler" $((ours - empty)) "$over_empty"
}

# prepare COMMAND...: runs it once, to fill the kernel's caches
prepare() {
	# Where things are mapped changes the work of an exec by as much as 1%.
	echo 0 >/proc/sys/kernel/randomize_va_space
	settle
	"$@"
}

test_short_loop() {
	prepare comings loop 1000000
	set -- comings loop 20000000
	stopwatch "$@" >bare
	compare "loop of 2 s" '' 0.40 '' "$@"
	compare "loop of 2 s" fp 0.48 '' "$@"
}

test_steady_loop() {
	prepare comings loop 1000000
	set -- comings loop 100000000
	stopwatch "$@" >bare
	insmod /empty_handler.ko period=$PERIOD
	stopwatch "$@" >empty
	rmmod empty_handler
	compare "loop of 10 s" '' 0.35 300 "$@"
	compare "loop of 10 s" fp 0.42 800 "$@"
}

test_fork_heavy() {
	set -- comings exec 2000 comings loop 20000
	prepare "$@"
	stopwatch "$@" >bare
	compare "fork and exec" '' 0.45 '' "$@"
	compare "fork and exec" fp 0.60 '' "$@"
	drift=$(($(stopwatch "$@") - $(cat bare)))
	echo "a second unprofiled run differs by $((drift * PERIOD / $(cat bare))) a sample"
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
