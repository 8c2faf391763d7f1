# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What counting costs beside perf, in guest instructions: a nanosecond is one.
#
# machine: kernel=6.12 pmu=intel icount=0 append=nmi_watchdog=0
# modules: msr
# needs: perf

EVENTS=cycles,instructions,branches,instructions:u

# added FILE: the instructions of a switch, beyond those of an uncounted one
added() {
	awk 'NR == 1 { bare = $1 } NR == 2 { printf "%.0f", $1 - bare }' bare "$1"
}

# compare WHAT TARGET: of the files "ours" and "theirs"
compare() {
	echo "$1: $(added ours) instructions, perf $(added theirs);" \
		"MSR accesses $(cut -d ' ' -f 2 ours), perf $(cut -d ' ' -f 2 theirs)"
	against_target "$1, to perf's" "$(calc "$(added ours) / $(added theirs)")" "$2"
}

# perf takes its hooks out of the scheduler a second after its last event.
settle() {
	sleep 3
}

test_context_switch() {
	settle
	count_cost switch >bare
	insmod /nmiprof.ko profile=off

	perf stat -o perf.txt -e $EVENTS count_cost switch >theirs
	settle
	opctl count --tsv -o opctl.txt -e $EVENTS count_cost switch >ours
	assert_eq coverage "$(cut -f 3 opctl.txt | sort -u)" 100.00
	assert_no_grep 'not (counted|supported)|%\)' perf.txt
	compare 'added to a switch within one counted command' 0.15
	opctl count --source perf -o opctl.txt -e $EVENTS count_cost switch >ours
	compare 'the same on the perf source' 0.15
	settle

	count_cost switch perf >theirs
	settle
	count_cost switch nmiprof >ours
	compare 'added to a switch between tasks with a set each' 0.25

	count_cost switch >idle
	sleep 1000 &
	echo $EVENTS >/proc/$!/perfctr/control
	count_cost switch >beside
	echo "added to a switch of $(cut -d ' ' -f 1 bare) between uncounted tasks:" \
		"$(added idle) while nobody counts, $(added beside) while somebody does"
	against_target 'added to a switch while nobody counts' "$(added idle)" 0
}

test_reading_ones_own_counter() {
	insmod /nmiprof.ko profile=off
	theirs=$(count_cost read perf)
	ours=$(count_cost read nmiprof)
	echo "a self-read: $ours instructions, perf $theirs"
	against_target "a self-read, to perf's" "$(calc "$ours / $theirs")" 1
}
