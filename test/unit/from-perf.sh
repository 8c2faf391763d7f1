# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# perf's commands and options: each works, or is answered with what to use.

. "$SRC/test/unit/support/views.sh"

test_every_command_of_perf_is_answered() {
	need perf
	for command in $(perf --list-cmds); do
		opctl "$command" --help >out 2>&1 || assert_grep 'is not a command; .' out
	done
	assert_fails "is not a command; use 'opctl record --wall'" opctl sched latency
	assert_fails "'sche' is not a command$" opctl sche
}

test_options_that_are_lacking_are_answered() {
	assert_fails "perf's -G: use -a --sort cgroup" opctl stat -aG web true
	assert_fails "perf's --all-user: put :u" opctl stat --all-user true
	assert_fails "perf's --mmap-pages: use --cpu-buffer-size" \
		opctl record --mmap-pages=64 true
	assert_fails "Try 'opctl stat --help'" opctl stat -Q true
	assert_no_grep "perf's" .stderr
}

test_bad_options_of_stat() {
	assert_fails "put ':u' after each event" opctl stat -e '{cycles,branches}:u' true
	assert_fails 'takes a list' opctl stat -C '0 source=pmu' true
	assert_fails '-p and -t exclude' opctl stat -p 1 -t 1
	assert_fails 'only --tsv can name tasks' opctl stat -x, --per-thread -a
}
