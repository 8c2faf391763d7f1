# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl selftest, on honest counters, on dishonest ones, and on none.
#
# machine: kernel=6.12 pmu=miscount icount=0 append=nmi_watchdog=0 cases=test_wrong_counts_fail
# machine: kernel=6.1 smp=2 icount=2 cases=test_without_counters,test_refusals
# machine: kernel=6.12 pmu=intel,amd-v2,skid smp=2 icount=0 append=nmi_watchdog=0 cases=test_honest_counters_pass slow
# machine: kernel=6.12 pmu=mute smp=2 icount=2 append=nmi_watchdog=0 cases=test_without_counters slow
# machine: kernel=6.1 pmu=amd icount=0 cases=test_beside_the_watchdog slow
# needs: perf

# selftest STATUS: leaves its output in the file "out"
selftest() {
	insmod /nmiprof.ko profile=off
	status=0
	opctl selftest >out || status=$?
	cat out
	any_figures || assert_eq status $status "$1"
}

test_honest_counters_pass() {
	selftest 0
	assert_grep '^Verdict: PASS; 2[01] right, 0 wrong' out
	for source in pmu perf; do
		assert_grep "^ok +$source +instructions:u beside perf" out
		assert_grep "^ok +$source +an estimate from turns" out
	done
}

test_wrong_counts_fail() {
	! any_figures || skip "this kernel is too slow for the minute"
	selftest 1
	assert_grep '^Verdict: FAIL' out
	for source in pmu perf; do
		assert_grep "^FAIL +$source +instructions:u +9(49|50)[0-9]{6}, for 1000000000" out
		assert_grep "^ok +$source +instructions:u beside perf" out
		assert_grep "^ok +$source +a loop's share" out
	done
}

test_without_counters() {
	! any_figures || skip "this kernel is too slow for the minute"
	mkdir bin
	cp "$(which opctl)" bin
	insmod /nmiprof.ko profile=off
	PATH=bin opctl selftest >out
	cat out
	assert_grep '^skip +software +page-faults beside perf +it is not installed' out
	assert_grep '^skip +pmu +instructions:u +cannot count' out
	assert_grep '^Verdict: PASS; 5 right, 0 wrong, 5 skipped' out
}

test_beside_the_watchdog() {
	selftest 0
	assert_grep '^skip +pmu .*nmi_watchdog=0' out
	assert_grep '^ok +perf +instructions:u ' out
}

test_refusals() {
	insmod /nmiprof.ko profile=off allow_users=1
	assert_fails 'needs root' as_user opctl selftest
	assert_fails "not 'spin=1'" opctl selftest --load spin=1
	assert_fails 'unexpected' opctl selftest now
}
