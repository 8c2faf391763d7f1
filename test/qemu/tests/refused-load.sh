# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl says why the module does not load.  Each case locks the kernel further.
#
# machine: kernel=6.12
# needs: modprobe depmod

MODULES=/lib/modules/$(uname -r)

assert_explained() {
	assert_fails "cannot load the nmiprof module: .*$1" opctl record true
}

test_no_headers() {
	assert_explained "headers are missing; install them .linux-headers-6"
}

test_not_built() {
	mkdir -p "$MODULES/build"
	touch "$MODULES/build/Makefile"
	assert_explained 'not installed for kernel'
}

test_installed() {
	cp /nmiprof.ko "$MODULES"
	depmod
	opctl record true
	assert_eq "the histogram" "$(field state /proc/nmiprof/status)" stopped
}

test_lockdown() {
	mount -t securityfs security /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	assert_explained 'locked down, and takes only signed modules'
}

test_signature_enforced() {
	echo 1 >/sys/module/module/parameters/sig_enforce
	assert_explained 'the kernel takes only signed modules; sign it'
}

test_loading_disabled() {
	echo 1 >/proc/sys/kernel/modules_disabled
	assert_explained 'modules_disabled is set'
}
