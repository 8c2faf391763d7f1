# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Turns the words of a "# machine:" line into QEMU's command line.

# x86_cpu PMU
x86_cpu() {
	intel=qemu64,vendor=GenuineIntel,pmu=on
	case $1 in
	none) echo qemu64 ;;
	intel) echo "$intel" ;;
	intel-v1) echo "$intel,pmu-version=1" ;;
	intel-v4) echo "$intel,pmu-version=4,pdcm=on,full-width-write=on" ;;
	mute) echo "$intel,pmu-interrupt=off" ;;
	amd) echo qemu64,pmu=on ;;
	amd-core) echo qemu64,pmu=on,perfctr-core=on,family=23 ;;
	amd-v2) echo qemu64,pmu=on,perfctr-core=on,perfmon-v2=on,family=25 ;;
	hygon) echo qemu64,pmu=on,perfctr-core=on,vendor=HygonGenuine,family=24 ;;
	host) echo host ;;
	*) die "no PMU is named '$1'; see Documentation/testing.rst" ;;
	esac
}

# emulator_for MACHINE.  Stock QEMU has no counters, and with -icount it lets
# one CPU starve another.
emulator_for() {
	case $(setting pmu "$1"):$(setting icount "$1") in
	none: | host:) echo qemu-system-x86_64 ;;
	*) "$SRC/test/qemu/emulator" ;;
	esac
}

# describe_machine MACHINE: sets $emulator, $options and $command_line for it.
# The options refer to the character devices "console" and "port".
# shellcheck disable=SC2034 # for the caller
describe_machine() {
	emulator=$(emulator_for "$1")
	cpu=$(x86_cpu "$(setting pmu "$1")")
	[ "${ACCEL:-tcg}:$cpu" != kvm:qemu64 ] || cpu=host,pmu=off
	options="-nodefaults -nic none -display none -no-reboot -accel ${ACCEL:-tcg}
		-machine pc -cpu $cpu -serial chardev:console -serial chardev:port
		-smp $(setting smp "$1" 1) -m $(setting memory "$1" 512)"
	icount=$(setting icount "$1")
	[ -z "$icount" ] || options="$options -icount shift=$icount,sleep=off"
	port=/dev/ttyS1

	command_line="console=ttyS0 loglevel=5 panic=-1 oops=panic panic_on_warn=1"
	# A busy host upsets the kernel's checks of one clock against another.
	command_line="$command_line no_timer_check tsc=reliable"
	# Self-tests and devices that take long to emulate, and that no test uses.
	command_line="$command_line cryptomgr.notests i8042.nokbd i8042.noaux"
	for word in $1; do
		case $word in
		append=*) command_line="$command_line ${word#append=}" ;;
		kernel=* | pmu=* | smp=* | memory=* | icount=* | cases=* | slow) ;;
		*) die "unknown word '$word' in a machine line" ;;
		esac
	done
}
