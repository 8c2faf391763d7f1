# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The emulator's harsher kinds, under Linux's own drivers and perf alone.
#
# slow: it tests the emulator, which seldom changes
# machine: kernel=6.12 pmu=skid icount=0 append=nmi_watchdog=0 cases=test_skid
# machine: pmu=lbr icount=0 append=nmi_watchdog=0 cases=test_lbr
# machine: pmu=ibs icount=0 append=nmi_watchdog=0 cases=test_ibs,test_skid
# machine: kernel=6.12 pmu=haswell icount=0 append=nmi_watchdog=0 cases=test_constraint
# machine: kernel=6.12 pmu=miscount icount=0 append=nmi_watchdog=0 cases=test_miscount
# needs: perf

record() {
	perf record -q -B -N --no-bpf-event "$@"
}

# percent PATTERN: of the rows of "perf report" in the file "rows"
percent() {
	awk -v pattern="$1" '$0 ~ pattern { sum += $1 } END { print sum + 0 }' rows
}

# count EVENT: from the file "counts"
count() {
	awk -F , -v event="$1" '$3 == event { print $1 }' counts
}

test_skid() {
	record -e instructions:u -c 1009 happenings syscalls 50000
	perf script -F ip >addresses
	assert_between "user events that arrive in the kernel" \
		"$(calc "$(grep -c ffff addresses) / $(wc -l <addresses)")" 0.5 1
}

test_lbr() {
	dmesg >log
	assert_grep 'Architectural LBR.*32-deep LBR' log
	record -b -e cycles:u -c 100003 happenings branches 1000000
	perf report --stdio -q --sort symbol_from,symbol_to,mispredict >rows
	head rows
	assert_near "calls of often() for one of seldom()" \
		"$(calc "$(percent 'choose.*often') / $(percent 'choose.*seldom')")" 4 0.3
	assert_near "mispredicted" "$(percent 'choose.*choose.* Y')" \
		"$(percent 'choose.*seldom')" 0.5

	perf stat -x, -o counts -e branch-misses:u happenings branches 1000000
	assert_near branch-misses "$(count branch-misses:u)" 1000000 20000
}

test_ibs() {
	dmesg >log
	assert_grep 'AMD IBS detected' log
	record -a -e cycles:p -c 50000 happenings blocks 1000000
	perf report --stdio -q --sort symbol >rows
	head -n 5 rows
	assert_near "long_block to short_block" \
		"$(calc "$(percent long_block) / $(percent short_block)")" 3 0.5
	perf script -F ip,sym | grep long_block | sort -u >addresses
	assert_between "addresses in long_block" "$(wc -l <addresses)" 50 304
}

# Linux gives this event counter 1, so two of them take turns.
test_constraint() {
	perf stat -x, -o counts -e r1c0:u,instructions:u hot_loop 1000000
	assert_near r1c0 "$(count r1c0:u)" "$(count instructions:u)" 100
	perf stat -x, -o counts -e r1c0:u,r1c0:k hot_loop 100000000
	assert_near "time on the counter" "$(awk -F , '$3 == "r1c0:u" { print $5 }' counts)" 50 10
}

test_miscount() {
	perf stat -x, -o counts -e instructions:u,cycles:u hot_loop 10000000
	assert_near "instructions a cycle" \
		"$(calc "$(count instructions:u) / $(count cycles:u)")" 0.95 0.001
}
