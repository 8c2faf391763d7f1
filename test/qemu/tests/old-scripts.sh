# SPDX-License-Identifier: GPL-2.0
# The command lines of OProfile's real callers and of its guides, in their order.
# machine: kernel=6.12 pmu=none,intel icount=1 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=amd smp=2 icount=1 append=nmi_watchdog=0 slow
# needs: bash objdump flock
# files: test/data/daemonrc-v1 test/qemu/workloads/thirds.c test/qemu/workloads/burn.h

export NMIPROF_MODULE=/nmiprof.ko
THIRDS=/usr/local/bin/thirds
SAMPLES=/var/lib/oprofile/samples
MODULES=/lib/modules/$(uname -r)/kernel

# The module names the kernel's functions, so any file will do for vmlinux.
afresh() {
	rm -rf /root/.oprofile /var/lib/oprofile
	mkdir -p /boot "$MODULES"
	: >/boot/vmlinux
	cp $THIRDS appln
}

# The guest has no module index; the packaging tests cover the alias.
modprobe() {
	shift
	[ -d /proc/nmiprof ] || insmod /nmiprof.ko profile=off "$@"
}

has_counters() {
	[ "${pmu:?}" != none ]
}

# About 1,500 samples at the default count, and some in the kernel.
work() {
	./appln "${1:-150}"
	dd if=/dev/zero of=/dev/null bs=64k count=300 2>/dev/null
}

# run COMMAND...: its output goes to "out" and "err"
run() {
	"$@" >out 2>err || fail "$* failed: $(cat out err)"
}

# assert_hot COLUMN [down|up]: in "out", that column is a sorted count, and the
# functions of "thirds" have their shares of it
assert_hot() {
	awk -v column="$1" -v way="${2:-down}" '/^[0-9a-f]+ / && $column ~ /^[0-9]+$/ {
		count = $column + 0
		if (rows++ && (way == "up" ? count < last : count > last))
			disorder = 1
		last = count
		if (/ burn_/)
			all += count
		if (/ burn_sixty/)
			sixty += count
	} END { print disorder ? "out of order" : all ? 100 * sixty / all : "none" }' out >share
	assert_near "burn_sixty in $(head -n 12 out)" "$(cat share)" 60 5
}

assert_heading() {
	assert_grep '^CPU: .*, speed [0-9.]+ MHz \(estimated\)$' out
	if has_counters; then
		assert_grep "^Counted ${1:-CPU_CLK_UNHALTED} events \(.*\) with a unit mask of 0x0. \(.*\) count ${2:-100000}\$" out
	else
		assert_grep '^Profiling through timer interrupt$' out
		assert_grep 'samples of a timer' err
	fi
}

total() {
	opreport -n -m all "$@" 2>/dev/null | awk '{ sum += $1 } END { print sum + 0 }'
}

daemon_is() {
	opcontrol --status >status
	grep -q "^Daemon $1" status
}

test_autotest() {
	afresh
	for kernel in --vmlinux=/boot/vmlinux --no-vmlinux; do
		rm -f /root/.oprofile/daemonrc
		run opcontrol --setup $kernel --event=default
		run opcontrol --shutdown
		run opcontrol --reset
		run opcontrol --start
		assert_eq "start's lines" "$(cat out)" "Using 2.6+ OProfile kernel interface.
Using log file $SAMPLES/oprofiled.log
Daemon started.
Profiler running."
		work
		run opcontrol --stop
		assert_eq "stop's line" "$(cat out)" "Stopping profiling."
		run opcontrol --dump
		run opreport -l /boot/vmlinux -p "$MODULES"
		assert_heading
		assert_grep '^samples  %        symbol name$' out
		assert_grep '^[0-9]+ +[0-9.]+  [a-z_]*(clear|zero|rep_stos)[a-z_]*$' out
		run opreport --long-filenames
		assert_grep "^ +[0-9]+ [ 0-9.]{7} $PWD/appln\$" out
		case $kernel in
		--no-*) assert_grep ' /no-vmlinux$' out ;;
		*) assert_grep ' /boot/vmlinux$' out ;;
		esac
		run opcontrol --shutdown
		assert_grep '^Killing daemon.$' out
	done
}

test_mmtests() {
	afresh
	for action in --reset --stop --reset --deinit; do
		run bash opcontrol $action
	done
	run bash opcontrol --callgraph=16 --setup --event CPU_CLK_UNHALTED:100000::1:1 --vmlinux=/boot/vmlinux
	run bash opcontrol --start
	work
	run bash opcontrol --dump
	run bash opcontrol --list-events
	assert_grep '^CPU_CLK_UNHALTED:' out
	mkdir -p /tmp/oprofilefs
	mount -t oprofilefs none /tmp/oprofilefs
	assert_grep . /tmp/oprofilefs/cpu_type
	umount /tmp/oprofilefs
	run opreport
	run opreport -p "$MODULES" -l
	assert_hot 1
	run opreport -p "$MODULES" --callgraph
	assert_near "from_left's share of the calls" \
		"$(grep -B 2 '^[0-9].* burn_sixty$' out | awk '/from_left/ { print $2 }')" 66.7 6
	run opannotate --assembly -p "$MODULES"
	assert_grep '<burn_sixty>: /\* burn_sixty total: ' out
	assert_grep '^ +[0-9]+ [ 0-9.]{7} : +[0-9a-f]+:' out
	run bash opcontrol --deinit
	[ ! -d /proc/nmiprof ] || fail "the module is still loaded"

	./appln 100000 &
	program=$!
	for target in --system-wide "--pid $program"; do
		: >messages
		# shellcheck disable=SC2086 # the option and its value
		operf --event CPU_CLK_UNHALTED:100000::1:1 -a --vmlinux=/boot/vmlinux $target 2>messages &
		wait_for grep -q 'operf: Profiler started' messages
		sleep 0.1
		kill -INT $!
		wait $!
	done
	kill $program
	assert_eq recordings "$(echo oprofile_data/samples/*/*)" \
		"oprofile_data/samples/current/1.pb.gz oprofile_data/samples/current/2.pb.gz"
	run opreport -l
	assert_hot 1
}

test_lpcpu() {
	afresh
	run opcontrol --deinit
	modprobe oprofile
	run opcontrol --shutdown
	rm -rf $SAMPLES/current /root/.oprofile/daemonrc
	for option in --vmlinux=/boot/vmlinux --separate=kernel,thread --callgraph=10 --init --status; do
		run opcontrol $option
	done
	assert_eq status "$(cat out)" "Daemon not running
Session-dir: /var/lib/oprofile
Separate options: library kernel thread
vmlinux file: /boot/vmlinux
Image filter: none
Call-graph depth: 10"
	run opcontrol --start
	assert_grep '^Using default event: CPU_CLK_UNHALTED:100000:0:1:1$' out
	$THIRDS 30
	run opcontrol --reset
	assert_eq "reset's line" "$(cat out)" "Signalling daemon... done"
	./appln 150 &
	wait $!
	run opcontrol --dump
	run opcontrol --stop
	assert_eq "samples from before the reset" "$(total thirds)" 0
	run opreport --merge tgid -l -p "$MODULES,/boot"
	assert_hot 1
	assert_grep '^samples  %        image name               app name                 symbol name$' out
	run opreport --merge tgid tgid:$! --callgraph -l -p "$MODULES,/boot"
	assert_hot 1
	run opreport -l -p "$MODULES,/boot"
	assert_grep "^Processes with a thread ID of $!\$" out
	run opcontrol --shutdown
	run opcontrol --version
	assert_grep '^Nr. samples lost: ' $SAMPLES/oprofiled.log
}

test_kernel_guide_and_yocto() {
	afresh
	run opcontrol --setup --vmlinux=/boot/vmlinux
	run opcontrol --reset
	run opcontrol --start
	work
	sleep 0.1
	run opcontrol --stop
	run opreport
	assert_heading
	assert_grep '^  samples\|      %\|$' out
	assert_grep 'the CPUs were idle [0-9.]+% of the time' err
	run opreport /boot/vmlinux
	assert_grep '^ +[0-9]+ 100.000 vmlinux$' out

	run opcontrol --vmlinux=/boot/vmlinux
	daemon_is "paused: pid $(cat /var/lib/oprofile/lock)\$"
	run opcontrol --shutdown
	run opcontrol --start-daemon
	daemon_is paused
	assert_eq "the module's state" "$(field state /dev/oprofile/status)" stopped
}

test_android() {
	afresh
	run opcontrol --setup
	run opcontrol --event=CPU_CYCLES
	run opcontrol --start
	work
	run opcontrol --shutdown
	run opreport -l
	assert_heading CPU_CYCLES
	assert_hot 1
	run opcontrol --quick --verbose --callgraph=5 --vmlinux=/boot/vmlinux --kernel-range=0xc0008000,0xc0500000
	assert_grep 'kernel-range is not needed' err
	assert_grep '^Call-graph depth: 5$' out
}

test_small_scripts_and_gprof2dot() {
	afresh
	modprobe oprofile timer=1
	run opcontrol --start --no-vmlinux
	assert_eq source "$(field source /dev/oprofile/status)" timer
	run opcontrol -c 2
	assert_grep 'apply after --stop and --start' err
	run opcontrol --stop
	run opcontrol --start --session-dir="$PWD/oprofile_data"
	work
	run opcontrol -h
	run opreport -l ./appln
	assert_hot 1
	run opreport --demangle=smart --symbols appln
	assert_hot 1
	run opreport -g -a -s sample --symbols appln
	assert_hot 1
	assert_grep '^samples  cum. samples  %        cum. %     linenr info  *symbol name$' out
	assert_grep ' thirds.c:[0-9]+ +burn_sixty$' out
	run opreport --session-dir="$PWD/oprofile_data" -l
	assert_hot 1
	run opreport --callgraph -t 0.01
	# An interrupt that is sampled on top of it counts as its callee.
	assert_between "burn_sixty's own share" \
		"$(awk '/^  [0-9]+ +[0-9.]+ +appln +burn_sixty \[self\]$/ { print $2 }' out)" 95 100
	run opreport -cgf
	assert_grep "^[0-9]+ +[0-9.]+  [^ ]*/thirds.c:[0-9]+  +$PWD/appln  +burn_sixty\$" out
	run opreport -d
	assert_hot 2
	run opannotate --source --search-dirs "$SRC"
	assert_grep '^ +[0-9]+ [ 0-9.]{7} : +for \(\*left = turns' out
	assert_grep ':DEFINE_BURNER\(burn_sixty\); /\* burn_sixty total: ' out
}

# of_2003 NAME OPTION...: the recipe of the kernel's mailing list
of_2003() {
	event=$1
	shift
	run opcontrol --setup --vmlinux=/boot/vmlinux --ctr0-event="$event" --ctr0-count=100000 "$@"
	for action in --start-daemon --reset --start; do
		run opcontrol $action
	done
	work
	for action in --stop --shutdown --dump --list-events; do
		run opcontrol $action
	done
	assert_grep "^$event:" out
	run op_time -l
	assert_hot 2 up
	assert_grep '^vma      samples  %           symbol name             image name$' out
	oprofpp -dl -i /boot/vmlinux >out
	assert_grep '^Cpu type: ' out
	assert_grep '^ffffffff[0-9a-f]{8} [0-9]+ ' out
	! has_counters || assert_grep "^Counter 0 counted $event events " out
}

test_thread_of_2003() {
	afresh
	of_2003 CPU_CLK_UNHALTED
	of_2003 GLOBAL_POWER_EVENTS --ctr0-unit-mask=1
	if has_counters; then
		of_2003 RETIRED_INSNS
	else
		assert_fails 'cannot count RETIRED_INSNS' \
			opcontrol --setup --ctr0-event=RETIRED_INSNS --ctr0-count=100000
	fi
}

# The emulator has no cache or predictor, so these are set up but not sampled.
set_up_loosely() {
	if grep -qx "$2" /proc/nmiprof/events; then
		run opcontrol --setup --ctr0-event="$1" --ctr0-count=500 --vmlinux=/boot/vmlinux
		assert_grep "$1 is taken as $2, a loose match" err
	else
		assert_fails "cannot count $1" opcontrol --setup --ctr0-event="$1" --ctr0-count=500
	fi
}

test_article_of_2003() {
	afresh
	run opcontrol --setup --ctr0-event=CPU_CLK_UNHALTED --ctr0-count=600000 --vmlinux=/boot/vmlinux
	run opcontrol --start
	work 900
	run opcontrol --stop
	run oprofpp -l ./appln
	assert_hot 2 up
	assert_grep '^[0-9a-f]{8} 0        0           _start$' out
	oprofpp -l -i /boot/vmlinux | tail -20 >out
	assert_grep '^ffffffff' out

	run opcontrol --setup --ctr0-event=CPU_CLK_UNHALTED --ctr0-count=10000 --vmlinux=/boot/vmlinux
	assert_grep 'raised from 10000 to the safe minimum' err
	set_up_loosely BR_MISS_PRED_TAKEN_RET branch-misses
	set_up_loosely L2_LINES_IN cache-misses
	assert_fails 'go together' opcontrol --setup --ctr0-event=L2_LINES_IN
	assert_fails 'Unknown option "--stop/--shutdown/--dump"' opcontrol --stop/--shutdown/--dump

	run opcontrol --rtc-value=2048
	run opcontrol --reset
	run opcontrol --start
	./appln 500
	run opcontrol --shutdown
	assert_near "samples in half a second" "$(total appln)" 1024 60
}

test_thread_of_2017() {
	afresh
	cp $THIRDS file1
	run operf ./file1 150 --events=CPU_CLK_UNHALTED
	assert_grep 'goes to ./file1; options for operf come before the command' err
	assert_grep '^Profiling done.$' err
	assert_fails 'spelt --debug-info' opreport --symbols --debuginfo
	run opreport --symbols --debug-info
	assert_heading
	assert_hot 1
	run operf ls
	run opreport
	assert_grep '^ +[0-9]+ [ 0-9.]{7} busybox$' out
	assert_between "the earlier run" "$(total session:previous file1)" 1000 2000
	run operf -e CPU_CLK_UNHALTED:10000 ls
	assert_fails 'below the minimum' operf -e CPU_CLK_UNHALTED:1 ls
	assert_fails 'exited with status 1' operf false
	assert_eq status "$(operf ./missing 2>err || echo $?)" 1
	assert_eq "ophelp -d" "$(ophelp -d)" CPU_CLK_UNHALTED:100000:0:1:1
}

test_two_events() {
	has_counters || {
		assert_fails 'cannot count INST_RETIRED' operf -e INST_RETIRED:100000 true
		return
	}
	afresh
	run operf -e CPU_CLK_UNHALTED:200000:0:0:1,BR_INST_RETIRED:5000 ./appln 300
	run opreport -l appln
	assert_heading CPU_CLK_UNHALTED 200000
	assert_grep '^Counted BR_INST_RETIRED ' out
	assert_hot 1
}

# counted OPTION...: the count of ocount's one event
counted() {
	run ocount "$@"
	assert_grep '^Events were actively counted for [0-9.]+ (nano)?seconds.$' out
	assert_grep '^Event counts \(actual\) for ' out
	assert_grep '^.Event {11,}Count {20}% time counted$' out
	awk '/CPU_CLK/ && $3 == "100.00" { gsub(",", "", $2); print $2 }' out
}

test_ocount() {
	assert_between cycles "$(counted ls)" 1000 1000000000
	assert_grep 'for /bin/ls:$' out
	both=$(counted -e CPU_CLK_UNHALTED:0:1:1 thirds 100)
	assert_near "both modes" "$both" 100000000 10000000
	if has_counters; then
		assert_between kernel "$(counted -e CPU_CLK_UNHALTED:0:1:0 thirds 100)" 1000 $((both / 5))
		assert_between user "$(counted -e CPU_CLK_UNHALTED:0:0:1 thirds 100)" $((both * 4 / 5)) "$both"
	else
		assert_grep 'no cycle counter' err
	fi

	ocount -s -b -c -i 100:2 -f brief
	assert_eq intervals "$(grep -Ec '^0,CPU_CLK_UNHALTED,[0-9]+,100.00$' brief)" 2
	run ocount false
	assert_between "one CPU" "$(counted -C 0 thirds 10)" 1000 1000000000
	assert_fails 'CPU' ocount -C 99 true
}

test_operf_has_whole_stacks() {
	afresh
	operf -g thirds 100
	opctl report -i oprofile_data/samples/current/* >heading
	assert_grep '^Stacks: .*(9[0-9]|100)\.[0-9]% whole' heading
	opreport -c >out
	assert_grep from_left out
}

test_two_opcontrols_keep_both_settings() {
	afresh
	opcontrol --no-vmlinux
	{
		flock 9
		opcontrol --callgraph=5 9>&- &
		opcontrol --separate=cpu 9>&- &
		sleep 1
	} 9>/run/oprofiled/lock
	wait
	assert_grep '^CALLGRAPH=5$' /root/.oprofile/daemonrc
	assert_grep '^SEPARATE_CPU=1$' /root/.oprofile/daemonrc
}

test_any_order_and_a_killed_daemon() {
	afresh
	actions='--stop --dump --reset --save=empty --shutdown --deinit --status'
	for action in $actions; do
		run opcontrol "$action"
	done
	for action in $actions --start; do
		run opcontrol --start
		kill -9 "$(cat /var/lib/oprofile/lock)"
		wait_for daemon_is 'not running'
		run opcontrol "$action"
		rm -rf $SAMPLES/empty
	done

	run opcontrol --reset
	./appln 100
	run opcontrol --save=first
	assert_fails 'already exists' opcontrol --save=first
	./appln 200
	sleep 1.1
	kill -9 "$(cat /var/lib/oprofile/lock)"
	wait_for daemon_is 'not running'
	assert_near saved "$(total session:first appln)" 1000 100
	assert_near "before the kill" "$(total appln)" 2000 150
	assert_eq "a pipe's end" "$(opcontrol --start | tail -n 1)" "Profiler running."
	./appln 100
	run opcontrol --dump
	assert_near "both runs" "$(total appln)" 3000 200
}

test_settings() {
	afresh
	mkdir /root/.oprofile
	{ printf '\357\273\277\r\n' && sed 's/$/\r/' "$SRC/test/data/daemonrc-v1"; } >/root/.oprofile/daemonrc
	run opcontrol --image=/bin/ls,appln --start
	daemon_is running
	assert_eq status "$(tail -n +2 status)" "Session-dir: /tmp/elsewhere
Event 0: CPU_CLK_UNHALTED:200000:0:1:1
Separate options: library thread
vmlinux file: none
Image filter: /bin/busybox,$PWD/appln
Call-graph depth: 7
Buffer size: 65536
CPU buffer watershed: 1024"
	./appln 20
	$THIRDS 20
	run opcontrol --dump
	run opreport --session-dir=/tmp/elsewhere -m tgid
	assert_grep ' appln$' out
	assert_no_grep thirds out

	cp /root/.oprofile/daemonrc before
	assert_fails 'xen is not supported' opcontrol --callgraph=1 --xen=/boot/xen
	assert_fails 'pid-filter.* not supported' opcontrol --pid-filter=1
	assert_fails 'cannot use the vmlinux file' opcontrol --vmlinux=/nowhere
	assert_fails 'NO_SUCH' opcontrol --event=NO_SUCH:100000
	cmp before /root/.oprofile/daemonrc
	run opcontrol --shutdown
	as_user ln -s /root /tmp/planted
	assert_fails "another user's symbolic link" operf -d /tmp/planted true
	assert_fails "another user's symbolic link" opcontrol --start --session-dir=/tmp/planted
	[ ! -e /root/samples ] || fail "the link was followed"
	assert_fails 'only root' as_user opcontrol --stop
	as_user opcontrol --dump
}
