# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Documentation/security.rst, across all three consumers.
#
# machine: kernel=6.12 pmu=intel icount=2 append=nmi_watchdog=0
# files: test/qemu/guest/histogram.sh

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

PRIVILEGED='/proc/nmiprof/control /proc/nmiprof/top /proc/nmiprof/perfctr/state
	/proc/1/perfctr/state /dev/oprofile/stream /dev/oprofile/buffer
	/dev/oprofile/cookies /dev/oprofile/enable /dev/oprofile/perfctr/1/state'

load_and_mount() {
	load_with "$@"
	mount_oprofilefs
}

test_users_and_namespace_root_are_refused() {
	load_and_mount
	for file in $PRIVILEGED; do
		assert_fails 'not permitted|denied' as_user cat "$file"
		assert_fails 'not permitted|denied' unshare -U -r cat "$file"
	done
}

test_descriptors_carry_their_openers_rights() {
	load_and_mount allow_users=1
	as_user sh -c 'echo stop >&3' 3>/proc/nmiprof/control
	assert_eq "root's, in a user's hands" "$(status state)" stopped

	as_user sleep 1000 &
	wait_for grep -q sleep /proc/$!/comm
	as_user sh -c 'echo instructions:k >&3' 3>/proc/$!/perfctr/control
	assert_grep '^instructions:k ' /proc/$!/perfctr/state
}

# Bit 21 is AnyThread, which counts the sibling thread as well.
test_users_count_only_their_own_threads() {
	load_and_mount allow_users=1
	control stop
	for source in auto perf; do
		assert_fails 'what other threads do' \
			as_user opctl count --source $source -e r2000c0:u true
		as_user opctl count --source $source --tsv -e r4100c0:u true >counts
		assert_grep '^[1-9][0-9]*.r4100c0:u' counts
	done
}

test_public_files_hold_no_address() {
	load_and_mount
	opctl record -a -g -o recording sleep 0.1 2>/dev/null
	kload shares 50
	for restrict in 0 2; do
		echo $restrict >/proc/sys/kernel/kptr_restrict
		as_user cat $STATUS /proc/nmiprof/events /dev/oprofile/status >public
		assert_no_grep 'ffff[0-9a-f]{12}' public
	done
	for name in stext etext; do
		[ ! -e /sys/module/nmiprof/parameters/$name ] || fail "$name is shown"
	done

	# With every address hidden, what names its own samples still works.
	assert_grep kload_fifty $TOP
	opctl record -o recording sh -c 'echo 50 >/sys/module/kload/parameters/shares'
	opctl report -i recording >table
	assert_grep kload_fifty table
	assert_fails 'kptr_restrict' readprof
	echo 0 >/proc/sys/kernel/kptr_restrict
}

# Last, since only a reboot undoes it.
test_lockdown_leaves_user_mode() {
	load_and_mount
	control stop
	mount -t securityfs nodev /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown

	assert_refused 'locked down' start
	assert_fails 'locked down' opctl record -o recording true
	assert_fails 'locked down' opctl count -e instructions true

	control event=cycles:u start
	opctl record -g -e cycles:u -F 10000 -o recording sh -c 'seq 20000 >/dev/null'
	opctl report --sort image -i recording >table
	assert_grep busybox table
	assert_no_grep '\[kernel\]|vmlinux' table
	opctl count --tsv -o counts -e instructions:u true
	assert_grep '^[1-9][0-9]*.instructions:u' counts
}
