# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What a report advises: --wall for a target that waits, and -F only if it helps.

# report EVENT SAMPLES LINE...: of a run of two seconds; all it says goes to "out"
report() {
	event=$1 samples=$2
	shift 2
	printf '%s\n' "event $event" 'tally duration_ns 2000000000' "$@" \
		"sample 0 $samples /p=01|10|f" | make-recording | opctl report -i - >out 2>&1
}

# on_rate: every mention of -F
on_rate() {
	grep -Eo '[a-z]+ -F' out | tr '\n' ';'
}

test_a_target_that_waited() {
	report 'cpu-clock 1000000 1000' 200 'tally busy_ns 200000000'
	assert_grep '^Waited: +the target ran for 10% of the time.* --wall' out
	assert_eq command "$(on_rate)" ""
	for event in 'cpu-clock 1000000 1000' 'cycles 2000000 1000'; do
		report "$event" 300 'info target pid 7'
		assert_grep '^Waited: +the target ran for 15% ' out
		assert_eq process "$(on_rate)" ""
	done
	report 'cpu-clock 1000000 1000' 0
	assert_grep 'no samples .* --wall' out
	assert_eq deadlock "$(on_rate)" ""
}

test_what_did_not_wait() {
	report 'cpu-clock 1000000 1000' 1900
	assert_no_grep --wall out
	report 'cycles 2000000 1000' 100 'tally busy_ns 100000000' 'tally idle_ns 3900000000'
	assert_no_grep --wall out
	report 'cpu-clock 1000000 1000' 100 'tally lost_event_buffer 1800'
	assert_no_grep --wall out
	for event in 'cache-misses 1000 0' 'cpu-clock:u 1000000 1000' 'wall-clock 1000000 1000'; do
		report "$event" 100
		assert_no_grep --wall out
	done
}

test_a_filter_is_no_wait() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		tally duration_ns 2000000000
		task 1 1 0 much /p
		sample 0 1900 /p=01|10|f
		task 2 2 0 little /p
		sample 0 50 /p=01|10|f
	EOF
	opctl report --comm little >out 2>&1
	assert_no_grep --wall out
}

test_one_piece_of_advice_on_the_rate() {
	busy='tally busy_ns 2000000000'
	report 'cpu-clock 10101010 99' 190 "$busy" 'tally lost_overrun 8'
	assert_eq "held up at 99 Hz" "$(on_rate)" "raise -F;"
	report 'cpu-clock 200000 5000' 190 "$busy" 'tally lost_overrun 8'
	assert_eq "held up at 5 kHz" "$(on_rate)" "lower -F;"
	report 'cycles 1000 5000' 190 "$busy" 'tally lost_overrun 8' 'tally lost_throttled 9' \
		'tally lost_cpu_buffer 1' 'tally lost_event_buffer 1'
	assert_eq "every loss" "$(on_rate)" "lower -F;"
	report 'cpu-clock 1000000 1000' 190 "$busy" 'tally lost_cpu_buffer 1800'
	assert_eq "full buffer" "$(on_rate)" ""
	report 'cycles 1000 99' 190 "$busy" 'event instructions 1000 99' 'sample 1 150 /p=01|10|f'
	assert_eq "two events" "$(on_rate)" "raise -F;"
	report 'cycles 1000 50000' 190 "$busy"
	assert_eq "highest rate" "$(on_rate)" ""
	report 'cache-misses 1000 0' 190 "$busy"
	assert_grep 'lower the period' out
	assert_eq "a period" "$(on_rate)" ""
}
