# SPDX-License-Identifier: GPL-2.0
# The names that a recording gets, from files and maps that change, are huge or
# never answer.
# machine: kernel=6.12 icount=3
# machine: kernel=6.12 pmu=intel smp=2 parallel append=nmi_watchdog=0 slow cases=test_two_million_symbols_in_mid_run,test_600_jits_with_1024_descriptors
# machine: kernel=6.1 icount=3 slow
# needs: bindfs objdump
# modules: fuse
# files: test/qemu/guest/record.sh
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

now() {
	cut -d ' ' -f 1 /proc/uptime
}

# has_row FIELD...: in the file as it is so far
has_row() {
	report 2>/dev/null && [ "$(samples "$@")" -gt 0 ]
}

start_recorder() {
	opctl record "$@" 2>warnings &
	recorder=$!
	wait_for test -s nmiprof.pb.gz
}

stop_recorder() {
	kill -INT "$recorder"
	wait "$recorder" || fail "$(cat warnings)"
	cat warnings
	report
}

test_a_program_copied_over_at_once() {
	# shellcheck disable=SC2016 # for the inner shell
	opctl record -F 2000 sh -c 'cp "$(which thirds)" prog; ./prog 200
		cp "$(which comings)" prog; ./prog burn 100'
	report --comm prog
	head rows
	assert_near "the first" "$(samples prog burn_sixty)" 240 40
	assert_near "the second" "$(samples prog burn_briefly)" 190 40
}

# With the recorder stopped, the first program is gone before it can be read.
test_a_program_copied_over_before_it_is_read() {
	start_recorder -a -F 2000
	kill -STOP $recorder
	cp "$(which thirds)" prog
	./prog 200
	cat "$(which comings)" >prog
	./prog burn 100
	kill -CONT $recorder
	stop_recorder
	report --comm prog
	head rows
	assert_near "the second" "$(samples prog burn_briefly)" 190 40
	assert_near "the first, unnamed" \
		"$(awk -F '\t' '$3 == "prog" && $4 ~ /^0x/ { n += $1 } END { print n }' rows)" 400 50
	assert_grep 'cannot name .*prog: it has changed since it was sampled' warnings
}

test_hard_links_keep_their_names() {
	cp "$(which thirds)" one
	ln one two
	opctl record -F 2000 sh -c './one 100; ./two 200'
	report
	assert_near one "$(samples one burn_sixty)" 120 30
	assert_near two "$(samples two burn_sixty)" 240 40
}

test_jit_code_that_is_replaced() {
	for mode in 'replace 1500' 'rewrite 3300' 'dump 1500'; do
		# shellcheck disable=SC2086 # two words
		opctl record jitter $mode
		report
		head -n 3 rows
		assert_near "$mode: the old name" "$(share first)" 40 4
		assert_near "$mode: the new name" "$(share second)" 60 4
	done
}

test_command_line_beside_samples_that_are_held() {
	opctl record --command-lines jitter replace 600
	assert_eq "the line" "$(opctl report --tsv --sort pid | cut -f 5)" 'jitter replace 600'
}

test_jit_maps_of_every_kind() {
	chmod 777 .
	for command in 'jitter late 1300' 'jitter shared 100' 'as_user jitter plain 40'; do
		# shellcheck disable=SC2086 # the command is words
		opctl record -F 2000 $command 2>warnings
		assert_no_grep cannot warnings
		report
		assert_between "$command" "$(samples first)" 60 2700
		assert_eq "$command: named" "$(samples first)" "$(samples '[anon]')"
	done

	cp "$(which jitter)" node
	opctl record ./node mute 100 2>warnings
	assert_grep 'run node with --perf-basic-prof' warnings
	opctl report >heading
	assert_grep '^Unnamed: .*--perf-basic-prof' heading
}

# The process has gone before the recorder hears of it.
test_jit_map_of_another_users_brief_process() {
	start_recorder -a -F 2000
	kill -STOP $recorder
	as_user jitter plain 40
	kill -CONT $recorder
	stop_recorder
	assert_between first "$(samples first)" 60 90
}

# peak_kib PID...
peak_kib() {
	for pid; do
		field VmHWM: "/proc/$pid/status"
	done | awk '{ sum += $1 } END { print sum }'
}

# The longest time for which the file does not grow, in the next four seconds.
longest_stall() {
	for _ in $(seq 20); do
		echo "$(now) $(stat -c %s nmiprof.pb.gz)"
		usleep 200000
	done | awk '$2 != size { size = $2; since = $1 }
		$1 - since > most { most = $1 - since } END { print most + 0 }'
}

# Such a table is never kept, so later functions need the deleted file again.
test_two_million_symbols_in_mid_run() {
	cp "$(which comings)" huge
	swell symbols 2000000 huge
	start_recorder -a -F 250
	./huge threads 1 1000000 >ready &
	huge=$!
	wait_for test -s ready
	rm huge
	"/proc/$huge/exe" loop 2000000000 &
	[ -z "$icount" ] || assert_between "the longest stall" "$(longest_stall)" 0 1.5
	wait_for has_row huge run_loop
	kill $!
	kill -USR1 $huge
	wait_for has_row huge burn_briefly
	# shellcheck disable=SC2046 # a word for each
	assert_between "KiB, with the helpers" "$(peak_kib $recorder $(pidof opctl-worker))" 1000 50000
	stop_recorder
	assert_eq unnamed "$(grep -c 'huge.0x' rows)" 0
}

all_code_is_named() {
	report 2>/dev/null && [ "$(grep -c code_ rows)" -ge "$1" ] && ! grep -q 'anon..0x' rows
}

test_600_jits_with_1024_descriptors() {
	# shellcheck disable=SC3045 # busybox has it
	ulimit -n 1024
	start_recorder -a
	jitter crowd 5 600 >ready
	# Without icount, a process may use up its time with no sample.
	wanted=300
	[ -z "$icount" ] || wanted=600
	wait_for all_code_is_named $wanted
	stop_recorder
	assert_no_grep cannot warnings
	all_code_is_named $wanted || fail "$(grep anon rows | tail)"
	opctl report >heading
	assert_no_grep 'unfinished|^Lost:.*(buffer|behind)' heading
}

test_a_stopped_filesystem() {
	mkdir real fuse
	cp "$(which comings)" real/stuck
	bindfs -f real fuse &
	daemon=$!
	wait_for test -e fuse/stuck
	fuse/stuck burn 1000000 &
	stuck=$!
	thirds 1000000 &
	load allow_users=0
	sleep 0.2
	kill -STOP $daemon

	start=$(now)
	opctl record -g -a sleep 3 2>warnings
	assert_between seconds "$(calc "$(now) - $start")" 3 5
	cat warnings
	assert_grep 'cannot name .*/fuse/stuck: .*slow or stuck' warnings
	report
	head rows
	assert_between "the other's, named" "$(samples thirds burn_sixty)" 600 1300
	assert_between "its own, unnamed" "$(samples stuck)" 1000 2200
	assert_eq guessed "$(samples burn_briefly)" 0
	umount $OP
	rmmod nmiprof

	kill -CONT $daemon
	kill -KILL $stuck
	umount -l fuse
}

# FUSE refuses root what a user has mounted, and a cookie is no way around that.
test_a_users_filesystem_is_not_read_as_root() {
	chmod 666 /dev/fuse
	chmod 755 .
	mkdir -m 777 real fuse
	cp "$(which comings)" real/private
	chown user real/private
	# shellcheck disable=SC2016 # for the inner shell
	as_user unshare -rm sh -c 'bindfs --no-allow-other real fuse &&
		echo $$ && exec fuse/private burn 1000000' >pid &
	wait_for test -s pid
	sleep 0.2
	assert_fails denied cat "/proc/$(cat pid)/exe"

	load allow_users=0
	opctl record -a sleep 0.3 2>warnings
	assert_grep 'cannot name .*/private: the recorder may not read it' warnings

	exec 3<$OP/buffer
	echo 1 >$OP/enable
	sleep 0.3
	echo 0 >$OP/enable
	assert_grep fuse/private $OP/cookies
	assert_fails denied cat "$OP/files/$(awk '/fuse.private/ { print $1 }' $OP/cookies)"
}

test_an_ordinary_user_gets_names() {
	insmod /nmiprof.ko profile=off allow_users=1
	chmod 777 .
	# shellcheck disable=SC2016 # for the inner shell
	as_user opctl record -g -F 1000 sh -c 'cp "$(which thirds)" prog
		./prog 300 & usleep 50000; rm prog; wait; jitter plain 200' 2>warnings
	assert_no_grep cannot warnings
	as_user opctl report --tsv >rows
	assert_near burn_sixty "$(samples prog burn_sixty)" 180 40
	assert_near "JIT code" "$(samples first)" 190 30
	assert_eq "in the kernel" "$(samples '[kernel]')" 0
}

test_kernel_instructions_without_vmlinux() {
	insmod /twin_a.ko
	opctl record -F 4000 sh -c 'comings calls 100; echo 50 >/sys/module/twin_a/parameters/ms'
	report
	hottest=$(awk '$3 == "[kernel]" { print $4; exit }' rows)
	opctl annotate -a "$hottest" >listing
	head -n 20 listing
	assert_grep "^$hottest in /proc/kcore" listing
	assert_grep " $(awk -v name="$hottest" '$3 == name { print $1 }' /proc/kallsyms):  [a-z]" listing
	assert_grep '^> +[0-9]+ .*ffffffff[0-9a-f]+:  [a-z]' listing
	assert_grep ":  j[a-z]+ +[0-9a-f]+ <$hottest\+0x" listing

	opctl annotate -a twin_a_spin >listing
	assert_grep '^> +[0-9]+ .*ffffffff[0-9a-f]+:  [a-z]' listing
	chmod 644 nmiprof.pb.gz
	assert_fails 'vmlinux .*cannot read /proc/kcore' as_user opctl annotate -a "$hottest"
}
