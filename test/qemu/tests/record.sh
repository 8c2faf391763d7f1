# SPDX-License-Identifier: GPL-2.0
# opctl record, on programs whose profile is known.
# machine: kernel=6.12 pmu=intel icount=3 append=nmi_watchdog=0
# machine: kernel=6.1 smp=2 icount=3 cases=test_stacks,test_other_namespaces,test_library_replaced_at_its_address,test_module_replaced_at_its_address,test_mappings_that_change_under_the_samples,test_nothing_is_lost_at_10_khz
# machine: kernel=6.1,6.12-rt icount=3 slow
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# The share of the rows whose symbol is not a bare offset.
named_share() {
	awk -F '\t' '{ all += $1 } $4 !~ /^0x/ { named += $1 }
		END { print 100 * named / all }' rows
}

test_shares_however_it_is_linked() {
	for linker in bfd lld; do
		for how in pie fixed static shared; do
			opctl record -F 4000 thirds-$linker-$how 600
			report
			image=thirds-$linker-$how
			[ $how != shared ] || image=libthirds-$linker.so
			assert_thirds $image
		done
	done
	assert_eq "the histogram" "$(field state /proc/nmiprof/status)" stopped
}

test_stacks() {
	opctl record -g -F 4000 thirds 600
	report --callers burn_sixty
	head rows
	assert_near from_left "$(share from_left)" 66.7 4
	assert_near from_right "$(share from_right)" 33.3 4

	# From the kernel, through the C library, to the program.
	opctl record -g comings calls 500
	report
	all=$(samples)
	# The jitter gives 500 samples a deviation of 6.5, and exec adds some.
	assert_between "in 500 ms" "$all" 465 550
	for caller in run_calls do_syscall_64; do
		report --focus $caller
		head rows
		assert_between "in the kernel under $caller" "$(samples '[kernel]')" \
			$((all * 9 / 10)) "$all"
	done
}

test_short_processes() {
	opctl record comings fork 1000 5
	report
	assert_between "named, by fork" "$(named_share)" 99 100
	assert_between burn_briefly "$(samples comings burn_briefly)" 4000 6000
	assert_eq lost "$(status lost_no_mapping)" 0

	opctl record comings exec 1000 thirds-bfd-static 4
	report
	assert_between "named, by exec" "$(named_share)" 99 100
	assert_between burn_sixty "$(samples thirds-bfd-static burn_sixty)" 2500 4000
	assert_eq lost "$(status lost_no_mapping)" 0
}

assert_both_programs() {
	assert_near thirds "$(samples program burn_sixty)" 350 60
	assert_near comings "$(samples program burn_briefly)" 560 70
}

test_binary_deleted_or_replaced() {
	cp "$(which thirds)" program
	opctl record -F 4000 sh -c './program 600 & usleep 100000; rm program; wait'
	report --comm program
	assert_thirds program

	# Three programs at one path: by rename, and by rewriting in place.
	cp "$(which thirds)" program
	cp "$(which comings)" next
	opctl record -F 2000 sh -c './program 300 & usleep 100000; mv next program
		wait; ./program burn 300'
	report --comm program
	assert_both_programs

	# shellcheck disable=SC2016 # for the inner shell
	opctl record -F 2000 sh -c './program burn 300; sleep 1.5
		cat "$(which thirds)" >program; ./program 300'
	report --comm program
	assert_both_programs
}

test_other_namespaces() {
	mkdir hidden
	cp "$(which comings)" hidden/program
	# shellcheck disable=SC2016 # for the inner shell
	opctl record -F 4000 unshare -m sh -c 'mount -t tmpfs none hidden
		cp "$(which thirds)" hidden/program; hidden/program 600'
	report --comm program
	assert_thirds program

	opctl record unshare -mpf sh -c 'mount -t tmpfs none /tmp; comings jit 1000'
	report --comm comings
	assert_between "JIT code" "$(share Generated::loop)" 90 100

	# Numbers are those of the recorder's own namespace.
	unshare -pf --mount-proc opctl record thirds 100
	report --sort pid
	assert_between pid "$(awk '$4 == "thirds" { print $3 }' rows)" 2 3
}

test_library_replaced_at_its_address() {
	opctl record -F 4000 comings plugins 60 \
		"$(which plugin-a.so)" "$(which plugin-b.so)"
	report
	head rows
	a=$(samples plugin-a.so burn_in_a)
	b=$(samples plugin-b.so burn_in_b)
	assert_near "share of the first" "$(calc "100 * $a / ($a + $b)")" 75 3
}

test_module_replaced_at_its_address() {
	cat >script <<-'EOF'
		for twin in a:150 b:50 a:150 b:50; do
			name=twin_${twin%:*}
			insmod /$name.ko
			awk -v name=$name '$1 == name { print $6 }' /proc/modules >>bases
			echo ${twin#*:} >/sys/module/$name/parameters/ms
			rmmod $name
		done
	EOF
	opctl record -F 4000 sh -e script
	cat bases
	assert_between "addresses used" "$(sort -u bases | wc -l)" 1 2
	report
	assert_near twin_a "$(samples '[twin_a]' twin_a_spin)" 1200 90
	assert_near twin_b "$(samples '[twin_b]' twin_b_spin)" 400 50
}

test_mappings_that_change_under_the_samples() {
	opctl record -g comings remap 500
	assert_eq lost "$(status lost_no_mapping)" 0
	report
	assert_between burn_briefly "$(samples comings burn_briefly)" 350 550
}

test_vdso() {
	opctl record -F 4000 sh -c "comings clock 200"
	report
	head rows
	assert_between "in the vDSO" "$(samples '[vdso]')" 20 1000
}

test_only_the_target_is_recorded() {
	thirds 100000 &
	opctl record comings orphan 300
	report --sort comm
	assert_near "the orphan" "$(samples comings)" 320 50
	assert_eq "a bystander" "$(samples thirds)" 0

	comings threads 5 60 >ready &
	target=$!
	wait_for test -s ready
	opctl record -p $target &
	wait_for has_sampled 0
	kill -USR1 $target
	wait $!
	report --sort tid
	assert_between threads "$(grep -c comings rows)" 5 6
	assert_near "in them" "$(samples comings)" 300 45
	assert_eq "a bystander" "$(samples thirds)" 0

	# The recorder spends the first 0.2 s of this CPU on reading names.
	opctl record -a sleep 0.5
	report --sort comm
	assert_between "with -a" "$(samples thirds)" 250 1000
}

test_several_events() {
	[ "$pmu" != none ] || skip "there are no counters"
	opctl record -e instructions:u/40000 -e branches/10000,cycles -F 4000 \
		thirds 800
	for event in instructions:u branches cycles; do
		report -e $event
		assert_thirds thirds
	done
	report -e instructions:u
	assert_near instructions "$(samples)" 2500 250
}

test_other_sources() {
	[ "$pmu" != none ] || skip "there are no counters"
	for source in perf timer; do
		opctl record --source $source -g -F 4000 thirds 600
		report
		assert_thirds thirds
		opctl report >heading
		assert_grep "^Source: +$source" heading
	done
}

test_the_command_is_undisturbed() {
	assert_exits 3 opctl record sh -c 'exit 3'
	assert_exits 139 opctl record sh -c 'kill -SEGV $$'
	inspect='env | grep -v ^_= | sort; grep -E "^Sig(Blk|Ign)" /proc/self/status
		ls /proc/self/fd; cut -d " " -f 18,19,41 /proc/self/stat; cat'
	echo input | sh -c "$inspect" >alone
	echo input | opctl record sh -c "$inspect" >recorded
	diff alone recorded

	cp nmiprof.pb.gz earlier
	assert_exits 127 opctl record no-such-program
	assert_exits 126 opctl record ./earlier
	assert_fails 'no process 99999' opctl record -p 99999
	assert_fails nonsense opctl record -e nonsense true
	assert_fails 'hz must be' opctl record -F 1000000 true
	assert_fails 'cannot write' opctl record -o no/such/file touch ran
	[ ! -e ran ] || fail "the command ran"
	cmp nmiprof.pb.gz earlier
	opctl record true
	cmp nmiprof.pb.gz.old earlier
}

test_signals_finish_the_file() {
	for signal in INT TERM; do
		opctl record -a &
		wait_for has_sampled 1
		opctl record -o second true
		kill -$signal $!
		wait $!
		assert_finished

		opctl record thirds 100000 &
		wait_for has_sampled 100
		kill -$signal $!
		assert_exits 143 wait $!
		assert_finished
		assert_grep burn_sixty heading
	done

	# Sent while it waits for its output to be opened.
	mkfifo pipe
	opctl record -o pipe touch ran &
	wait_for has_sampled 0
	kill -TERM $!
	cat pipe >nmiprof.pb.gz
	assert_exits 143 wait $!
	[ ! -e ran ] || fail "the command ran"
	assert_finished
}

test_through_a_pipe() {
	opctl record -F 4000 -o - sh -c 'echo chatter; exec thirds 600' 2>errors |
		report -i - --comm thirds
	assert_thirds thirds
	assert_grep chatter errors
}

test_pins_do_not_outlast_their_use() {
	mkdir disk
	mount -t tmpfs none disk
	cp "$(which thirds)" disk
	opctl record sh -ec 'disk/thirds 100; sleep 2.5; umount disk'
	report
	assert_near burn_sixty "$(samples thirds burn_sixty)" 60 20
}

test_nothing_is_lost_at_10_khz() {
	opctl record -a --call-graph fp -F 10000 sh -c 'thirds 1200 & comings calls 1200; wait'
	cat $OP/status
	any_figures || assert_eq "lost in buffers" \
		"$(($(status lost_cpu_buffer) + $(status lost_event_buffer)))" 0
	assert_all_accounted_for
	report
	assert_eq stored "$(samples)" "$(status stored)"
}

test_status() {
	assert_fails 'only root can load it' as_user opctl status
	opctl status >text
	assert_grep '^Recording' text
	assert_grep '^ +state +stopped' text
	as_user opctl status
}
