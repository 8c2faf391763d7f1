# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The harness fails what it must.  Each case runs it on a small test file.

# write_test NAME HEADER-LINE CASE-BODY...: the cases are test_1, test_2...
write_test() {
	file=$1.sh
	echo "# $2" >"$file"
	shift 2
	number=0
	for body; do
		number=$((number + 1))
		printf '\ntest_%s() {\n\t%s\n}\n' "$number" "$body" >>"$file"
	done
}

# must_fail LAST-LINE ARGUMENT...
must_fail() {
	wanted=$1
	shift
	status=0
	"$SRC/test/run" "$@" >log 2>&1 || status=$?
	cat log
	sed -n 's/^ *kept //p' log | xargs -r -d '\n' rm -r
	assert_eq "exit status" "$status" 1
	assert_eq "last line" "$(tail -n 1 log)" "$wanted"
}

# guest_must_fail LAST-LINE CASE-BODY...
guest_must_fail() {
	wanted=$1
	shift
	write_test bad 'machine: kernel=6.12' "$@"
	must_fail "$wanted" ./bad.sh
}

test_host_cases_are_counted() {
	mkdir unit
	write_test unit/some '' true 'false; true' 'skip no reason'
	must_fail '1 passed, 1 failed, 1 skipped' unit/some.sh
	assert_grep '^FAIL +some: test_2' log
	assert_grep '^skip +some: test_3 \(no reason\)' log
}

test_assertions_fail_on_missing_figures() {
	mkdir unit
	write_test unit/some '' 'assert_between a "" 0 1' 'assert_between b 1 "" 2' \
		'assert_near c 0 "" 1' 'ANY_FIGURES=1; assert_near d nan 0 1' \
		': >file; assert_no_grep "(" file' 'against_target e "" 1'
	must_fail '0 passed, 6 failed' unit/some.sh
}

test_targets_are_met_or_missed() {
	mkdir unit
	write_test unit/some '' 'against_target low 9 10; against_target high 0.31 0.30' \
		'against_target whole 96 least 95; against_target few 9 least 10'
	"$SRC/test/run" unit/some.sh >log
	assert_eq verdicts "$(grep -E '^(met|missed):' log | cut -d : -f 1,2 | xargs)" \
		'met: low missed: high met: whole missed: few'
	assert_grep '^2 targets met, 2 missed$' log
}

test_a_host_case_that_hangs_fails() {
	mkdir unit
	write_test unit/some 'timeout: 1' 'sleep 1000'
	must_fail '0 passed, 1 failed' unit/some.sh
}

test_machines_are_combined_and_chosen() {
	unset KERNEL ACCEL
	write_test some 'machine: kernel=6.1,6.12 pmu=amd,mute append=a=1,2' true true
	"$SRC/test/run" -l ./some.sh >list
	assert_eq boots "$(grep -c 'append=a=1,2  test_1 test_2' list)" 4
	"$SRC/test/run" -l -m 'kernel=6.1 pmu=amd' ./some.sh:test_2 >list
	assert_eq boot "$(cut -d ' ' -f 2- list | xargs)" \
		'kernel=6.1 pmu=amd append=a=1,2 test_2'
}

test_layers_are_checked() {
	mkdir -p module/core module/pmu tools/lib/base
	echo '#include "core/a.h"' >module/pmu/event.h
	echo '#include "core/b.h"' >module/core/a.c
	: >module/core/a.h
	: >module/core/b.h
	"$SRC/test/layers" .

	echo '#include "a.h"' >module/core/b.c
	assert_fails 'loop' "$SRC/test/layers" .
	rm module/core/b.c
	: >module/pmu/other.h
	echo '#include "pmu/other.h"' >module/core/b.h
	echo '#include "core/a.h"' >tools/lib/base/util.c
	"$SRC/test/layers" . >log && fail "it passed"
	assert_grep 'b.h:1: module/core may not include module/pmu/other.h' log
	assert_grep 'util.c:1: tools/lib/base may not include module/core/a.h' log
}

test_mistakes_are_refused() {
	assert_fails "no test is named 'absent'" "$SRC/test/run" absent
	write_test empty ''
	assert_fails 'it has no case' "$SRC/test/run" ./empty.sh
	write_test some 'machine: cases=test_2' true
	assert_fails 'test_2, which is no case' "$SRC/test/run" ./some.sh
	assert_fails 'nothing matches' "$SRC/test/run" guest:test_absent
}

# The second case passes, but the unknown NMI that it caused fails the boot.
test_failures_leftovers_and_an_unknown_nmi() {
	guest_must_fail '1 passed, 3 failed' 'false; true' \
		'insmod /misbehave.ko how=nmi' \
		'insmod /misbehave.ko how=stay'
	assert_grep '^FAIL .*: test_1$' log
	assert_grep 'NMI received for unknown reason' log
	assert_grep 'never came true: our_modules_are_removed' log
}

test_a_warning_fails() {
	guest_must_fail '0 passed, 1 failed' 'insmod /misbehave.ko how=warn'
	assert_grep 'WARNING: .* misbehave_init' log
}

# slow: it boots a guest for a path that the case above nearly covers
test_an_oops_fails() {
	guest_must_fail '0 passed, 1 failed' 'insmod /misbehave.ko how=oops'
	assert_grep 'BUG: kernel NULL pointer dereference' log
}

# slow: likewise
test_a_quiet_end_fails() {
	guest_must_fail '1 passed, 1 failed' true 'poweroff -f'
	assert_grep 'ended without a verdict' log
}

test_a_hang_fails() {
	write_test bad 'machine: kernel=6.12' 'sleep 1000'
	echo '# timeout: 5' >>bad.sh
	must_fail '0 passed, 1 failed' ./bad.sh
	assert_grep 'the guest hung' log
}
