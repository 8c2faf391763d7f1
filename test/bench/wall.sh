# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What opctl record --wall costs, in guest instructions: a nanosecond is one.
#
# machine: kernel=6.12 pmu=intel icount=0 memory=1536 append=nmi_watchdog=0
# modules: msr
# needs: perf
# files: test/qemu/guest/record.sh
# timeout: 3600

# shellcheck source=../qemu/guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

SLEEPERS=10000
SECONDS_ASLEEP=60

# added FILE: the instructions of a switch, beyond those of an unrecorded one
added() {
	awk 'NR == 1 { bare = $1 } NR == 2 { printf "%.0f", $1 - bare }' bare "$1"
}

test_context_switch() {
	sleep 30 # Work left over from boot would land in the first run.
	count_cost steady >bare
	insmod /nmiprof.ko profile=off
	count_cost steady >loaded

	opctl record -q --wall count_cost steady >ours
	opctl record -q --wall -F 1 count_cost steady >hooks
	opctl record -q --wall -a -o /dev/null count_cost steady >all
	sleep 3
	count_cost steady >after
	sleep 1000 &
	opctl record -q --wall -p $! count_cost steady >beside
	mount -t tracefs none /sys/kernel/tracing
	perf record -q -e sched:sched_switch -g count_cost steady >theirs

	echo "added to a switch of $(cut -d ' ' -f 1 bare): $(added ours)," \
		"or $(added hooks) without samples, and $(added all) with -a;" \
		"$(added beside) between other tasks; perf $(added theirs)"
	against_target 'added to a switch by --wall' "$(added ours)" 300
	against_target 'added to a switch while the module is idle' "$(added loaded)" 0
	against_target 'added to a switch after a recording' "$(added after)" 0
}

# busy_percent COMMAND...: of the CPU, while it runs
busy_percent() {
	read -r up idle </proc/uptime
	"$@"
	awk -v up="$up" -v idle="$idle" \
		'{ printf "%.2f", 100 - 100 * ($2 - idle) / ($1 - up) }' /proc/uptime
}

test_sleeping_threads() {
	echo $((2 * SLEEPERS)) >/proc/sys/kernel/threads-max
	insmod /nmiprof.ko profile=off
	waiter sleepers $SLEEPERS >said &
	waiter=$!
	wait_for grep -q ready said

	whole=$(busy_percent opctl record -q --wall -p $waiter sleep $SECONDS_ASLEEP)
	report --sort tid
	assert_eq threads "$(wc -l <rows)" $SLEEPERS
	assert_near "the least of a thread" "$(tail -n 1 rows | cut -f 1)" \
		$((SECONDS_ASLEEP * 1000)) $((SECONDS_ASLEEP * 20))
	bytes=$(wc -c <nmiprof.pb.gz)

	opctl record -q --wall -p $waiter &
	sleep 30
	steady=$(busy_percent sleep $SECONDS_ASLEEP)
	kill -INT $!
	echo "$SLEEPERS sleepers take $steady% of a CPU, or $whole% and $bytes bytes" \
		"over $SECONDS_ASLEEP s with the start and the end"
	against_target "percent of a CPU for $SLEEPERS sleepers" "$steady" 1
}
