# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2034 # the variables are for the caller
# Turns the words of a "# machine:" line into QEMU's command line.

. "$SRC/test/qemu/arch.sh"

# x86_cpu PMU
x86_cpu() {
	intel=qemu64,vendor=GenuineIntel,pmu=on
	v4=$intel,pmu-version=4,pdcm=on,full-width-write=on
	v2=qemu64,pmu=on,perfctr-core=on,perfmon-v2=on,family=25
	case $1 in
	none) echo qemu64 ;;
	intel) echo "$intel" ;;
	intel-v1) echo "$intel,pmu-version=1" ;;
	intel-v4) echo "$v4" ;;
	skid) echo "$v4,pmu-skid=100" ;;
	lbr) echo "$v4,pmu-skid=100,pmu-lbr=on" ;;
	haswell) echo "$intel,pmu-version=3,family=6,model=60,pmu-constraint=on" ;;
	miscount) echo "$intel,pmu-miscount=5" ;;
	mute) echo "$intel,pmu-interrupt=off" ;;
	amd) echo qemu64,pmu=on ;;
	amd-core) echo qemu64,pmu=on,perfctr-core=on,family=23 ;;
	amd-v2) echo "$v2" ;;
	ibs) echo "$v2,pmu-skid=100,pmu-ibs=on" ;;
	hygon) echo qemu64,pmu=on,perfctr-core=on,vendor=HygonGenuine,family=24 ;;
	host) echo host ;;
	*) die "no PMU is named '$1'; see Documentation/testing.rst" ;;
	esac
}

# Stock QEMU has no counters.  With -icount it lets one CPU starve another, and
# in parallel it may run code that was since patched.
describe_pc() {
	cpu=$(x86_cpu "$pmu")
	case $pmu:$icount$at_once in
	# Its CMPXCHG16B can corrupt the flags, so the guest must do without.
	none:) emulator=qemu-system-x86_64 cpu=$cpu,cx16=off ;;
	host:*) emulator=qemu-system-x86_64 ;;
	*) emulator=$("$SRC/test/qemu/emulator") ;;
	esac
	accel=${ACCEL:-tcg}
	[ "$accel:$pmu" != kvm:none ] || cpu=host,pmu=off
	# Without RDRAND, the first use of /dev/urandom gathers entropy for seconds.
	options="-machine pc -cpu $cpu,rdrand=on -serial chardev:port"
	port=ttyS1
	# A busy host upsets the kernel's checks of one clock against another.
	command_line="no_timer_check tsc=reliable i8042.nokbd i8042.noaux"
}

# describe_arm EMULATOR CPU
describe_arm() {
	emulator=$1
	case $pmu in
	none) cpu=$2,pmu=off ;;
	arm) cpu=$2 ;;
	*) die "an ARM guest has pmu=none or pmu=arm" ;;
	esac
	options="-machine virt,highmem=off -cpu $cpu -device pci-serial,chardev=port"
	console=ttyAMA0 port=ttyS0
}

describe_architecture() {
	case $1 in
	amd64 | i386) describe_pc ;;
	arm64) describe_arm qemu-system-aarch64 cortex-a57 ;;
	armhf) describe_arm qemu-system-arm cortex-a15 ;;
	alpha)
		emulator=qemu-system-alpha port=ttyS1
		options="-machine clipper -serial chardev:port"
		;;
	ppc64el)
		emulator=qemu-system-ppc64 console=hvc0 port=hvc1
		# The variable makes QEMU format the NVRAM; a blank one draws a warning.
		options="-machine pseries,x-vof=on -cpu power9 -serial chardev:port
			-prom-env unused=1"
		;;
	riscv64)
		emulator=qemu-system-riscv64 port=hvc0
		options="-machine virt -device virtio-serial-device
			-device virtconsole,chardev=port"
		;;
	sparc64)
		emulator=qemu-system-sparc64 port=hvc0
		options="-machine sun4u -device virtio-serial-pci,bus=pciB
			-device virtconsole,chardev=port"
		;;
	esac
}

# describe_machine MACHINE: sets $emulator, $options and $command_line for it.
# The options refer to the character devices "console" and "port"; the guest
# knows the second as $port.
describe_machine() {
	pmu=$(setting pmu "$1")
	icount=$(setting icount "$1")
	sockets=$(setting sockets "$1")
	case "${ACCEL:-tcg} $1 " in tcg*" parallel "*) at_once=1 ;; *) at_once='' ;; esac
	# The debug kernel needs a faster clock than a test asks for.  Else an
	# exec outlasts a timed load.
	case $icount:$1 in
	:*parallel*) ;;
	[01]:*ANY_FIGURES*) icount=0 ;;
	*ANY_FIGURES*) icount=1 ;;
	esac
	[ -z "$icount" ] || [ -z "$at_once" ] ||
		die "CPUs that run in parallel cannot share icount's clock"
	accel=tcg console=ttyS0 command_line=''
	describe_architecture "$(arch_of "$(setting kernel "$1")")"
	case $accel:$at_once in
	tcg:1) accel=tcg,thread=multi ;;
	tcg:) accel=tcg,thread=single ;;
	esac

	options="-nodefaults -nic none -display none -no-reboot -accel $accel
		-smp $(setting smp "$1" 1)${sockets:+,sockets=$sockets} -m $(setting memory "$1" 512)
		-serial chardev:console $options"
	[ -z "$icount" ] || options="$options -icount shift=$icount,sleep=off"

	command_line="console=$console loglevel=5 cryptomgr.notests $command_line"
	command_line="$command_line panic=-1 oops=panic panic_on_warn=1"
	for word in $1; do
		case $word in
		append=*) command_line="$command_line ${word#append=}" ;;
		kernel=* | pmu=* | smp=* | sockets=* | memory=* | icount=* | cases=*) ;;
		parallel | slow) ;;
		*) die "unknown word '$word' in a machine line" ;;
		esac
	done
}
