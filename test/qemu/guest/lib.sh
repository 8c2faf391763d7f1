# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Functions for cases that run in a guest, beside those of test/lib.sh.

mount_oprofilefs() {
	mkdir -p /dev/oprofile
	mount -t oprofilefs nodev /dev/oprofile
}

# kernel_has OPTION: the kernel was built with CONFIG_OPTION
kernel_has() {
	grep -q "^CONFIG_$1=[ym]" "/boot/config-$(uname -r)"
}

# Enters ACPI S3, from which the clock's alarm wakes the guest.  The clock counts
# the host's seconds, and a guest that is still awake at the alarm sleeps for ever.
suspend_to_ram() {
	_alarm=5
	! kernel_has KASAN || _alarm=40
	echo deep >/sys/power/mem_sleep
	echo 0 >/sys/class/rtc/rtc0/wakealarm
	echo "+$_alarm" >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
}

# Passes the case and has QEMU killed, with nothing stopped or synced first.
# It must be the last thing in the file's last guest case.
power_cut() {
	end_case 0
	finish
	wait_to_be_killed
}

# The rest is for init, which describes the lines.

tell_host() {
	echo "$*" >"$HOST_PORT"
}

wait_to_be_killed() {
	tell_host cut
	while :; do
		sleep 1
	done
}

# end_case EXIT-STATUS
end_case() {
	{
		[ ! -s /harness/log ] || awk '{ print "log " $0 }' /harness/log
		echo "end $CASE $1"
	} >"$HOST_PORT"
}

finish() {
	if [ -n "$(ls -A /out)" ]; then
		tar -cz -C /out . | base64 | sed 's/^/out /' >"$HOST_PORT"
	fi
	tell_host "done"
}
