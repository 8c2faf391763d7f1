# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2154 # start_counted sets variables
# More events than counters.
#
# machine: kernel=6.12 pmu=amd-v2 smp=2 icount=0 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=amd-core icount=0 append=nmi_watchdog=0 slow
# files: test/qemu/guest/perfctr.sh

# shellcheck source=../guest/perfctr.sh
. "$SRC/test/qemu/guest/perfctr.sh"

# No two can share a counter.  The first three count nothing on the emulator.
NINE=r41,r42,r43,instructions:u,branches:u,cycles:u,instructions,branches,cycles

load() {
	insmod /nmiprof.ko profile=off
}

# cell EVENT COLUMN: of the file "out"
cell() {
	awk -F '\t' -v event="$1" -v n="$2" '$2 == event { print $n }' out
}

# assert_estimate EVENT WANTED: to within 2%
assert_estimate() {
	assert_near "$source: $1" "$(cell "$1" 4)" "$2" $(($2 / 50))
}

test_nine_events_on_six_counters() {
	load
	for source in pmu perf; do
		opctl count --tsv --source $source -e $NINE,task-clock counted loop 2000 >out
		cat out
		for modes in :u ''; do
			assert_estimate instructions$modes $((2000 * M))
			assert_estimate cycles$modes $((2000 * M))
		done
		assert_estimate branches:u $((20 * M))
		assert_between coverage "$(cell cycles 3)" 35 65
		assert_near 'the raw count' "$(cell cycles 1)" \
			"$(calc "$(cell cycles 3) * 20 * $M")" $((40 * M))
		assert_eq 'what has every turn' "$(cell r41 3) $(cell task-clock 3)" '100.00 100.00'
	done
}

test_events_that_fit_take_no_turns() {
	load
	opctl count --tsv -e r41,r42,r43,r44,r45,instructions:u counted loop 10 >out
	assert_grep '^100[0-9]{5}.instructions:u.100.00$' out
}

test_ratios_and_groups_run_together() {
	load
	for source in pmu perf; do
		opctl count --source $source -e 'cycles:u,r41,r42,r43,{r44,r45,r46},r47,instructions:u' \
			counted loop 200 >out
		cat out
		assert_grep ' instructions:u +# (.*; )?1\.00 instructions a cycle$' out
		assert_grep ' r46 +# counted for [0-9.]+% of the time, so an estimated 0$' out
		assert_eq 'coverages in the group' "$(grep ' r4[456] ' out | cut -d '#' -f 2 | uniq | wc -l)" 1
		assert_fails 'r41 and the rest of its group do not fit' \
			opctl count --source $source -e '{r41,r42,r43,r44,r45,r46,r47}' true
	done
}

test_intervals_repeats_and_perfs_columns() {
	load
	opctl count --tsv -I 100 -e $NINE counted loop 450 | grep -w cycles | grep -v :u >out
	assert_near 'the third interval' "$(sed -n 3p out | cut -f 5)" $((100 * M)) $((5 * M))
	opctl count --tsv -r 3 -e $NINE counted loop 100 >out
	assert_near 'the mean' "$(cell cycles 5)" $((100 * M)) $((5 * M))
	assert_between 'the spread' "$(cell cycles 4)" 0 3
	opctl stat -x, -e $NINE counted loop 100 2>out
	assert_grep '^[0-9]{8},,cycles,,[0-9.]+,[0-9]{8,9},estimated$' out
}

test_two_processes_share_the_turns() {
	load
	for source in pmu perf; do
		start_counted loop 200
		first=$pid
		mv fifo first
		start_counted loop 200
		opctl count --tsv --source $source -e $NINE -p "$first,$pid" >out &
		sleep 0.5
		echo >first
		wait "$first"
		go
		wait $!
		assert_near "$source" "$(cell instructions 4)" $((400 * M)) $((20 * M))
	done
}

test_the_files() {
	load
	machine=/proc/nmiprof/perfctr
	for source in pmu perf; do
		refuses 'No space' 'only 6 of these 9' "source=$source $NINE" $machine
		echo "source=$source turns $NINE" >$machine/control
		assert_eq 'before its turn' "$(field cycles $machine/state | cut -d ' ' -f 1-3)" '0 0.00 0'
		echo next >$machine/ops
		refuses 'No space' 'do not fit' "turns together=0x7f $NINE" $machine
		if [ "$smp" -gt 1 ]; then
			echo 0 >/sys/devices/system/cpu/cpu1/online
			echo 1 >/sys/devices/system/cpu/cpu1/online
		fi
		echo reset >$machine/ops
		taskset -c $((smp - 1)) counted loop 10
		assert_eq 'in its turn' "$(coverage cycles $machine/state)" 100.00
		assert_between cycles "$(count cycles $machine/state)" $((10 * M)) $((1000 * M))
		echo unlink >$machine/ops
	done
	refuses Invalid 'has bit 1, but there are 1' 'turns together=3 r41' $machine
	refuses Invalid 'cannot take turns' 'turns r41/1000 signal=10' $machine
}
