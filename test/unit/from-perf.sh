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
	for options in 'record --buffer-size' 'record --wall=1 true' 'top -m'; do
		# shellcheck disable=SC2086 # several words
		assert_fails 'Try' opctl $options
		assert_no_grep "perf's" .stderr
	done
}

# --help comes last, so nothing is sampled or read.
test_usual_options_are_taken() {
	while read -r command options; do
		# shellcheck disable=SC2086 # a list of options
		opctl "$command" $options --help >out
		assert_grep '^Usage: ' out
	done <<-EOF
		record --all-cpus -C 0 -p 1 -t 1 -u 0 -G / -e cpu-clock -F 99 -c 1 -g -T -o f -q
		record --call-graph dwarf,4096 --call-graph fp --freq 99 --count 1 --cpu 0
		top --all-cpus -C 0 -p 1 -e cycles -F 99 -g -d 1 -s comm
		report --stdio --children --no-children -g graph,0.5,caller -G --percent-limit 1
		report --sort comm,dso,sym,srcline,pid,cpu --comms a --dsos a --symbols a -C 0 -n -U
		report --header-only -k f --kallsyms f --symfs d --pid 1 --tid 1
		stat -e {cycles,cs} -ddd -a -C 0 -A -p 1 --per-thread -i -r 2 -I 100 -x, -n -Bgv
	EOF
}

test_bad_options_of_stat() {
	assert_fails "put ':u' after each event" opctl stat -e '{cycles,branches}:u' true
	assert_fails 'takes a list' opctl stat -C '0 source=pmu' true
	assert_fails '-p and -t exclude' opctl stat -p 1 -t 1
	assert_fails 'only --tsv can name tasks' opctl stat -x, --per-thread -a
}
