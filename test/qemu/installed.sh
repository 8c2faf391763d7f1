# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Profiles with what is installed in the Debian root on the disk.
# test/unit/packaging.sh adds the "disk" line to a copy of this file.
#
# machine: kernel=6.1

installed() {
	chroot /disk env PATH=/usr/local/bin:/usr/bin:/usr/sbin "$@"
}

test_an_installed_system_profiles() {
	for dir in dev proc sys; do
		mount --bind /$dir /disk/$dir
	done
	cp /usr/local/bin/hot_loop /disk/tmp

	installed opctl record -o /tmp/recording /tmp/hot_loop
	installed opctl report -i /tmp/recording --tsv >rows
	assert_eq hottest "$(head -n 1 rows | cut -f 4)" hot_loop
	installed opreport --version

	umount /disk/dev/oprofile
	installed modprobe -r nmiprof
	installed modprobe oprofile
	assert_eq "loaded as oprofile" "$(field state /proc/nmiprof/status)" stopped
	installed modprobe -r nmiprof

	installed modprobe nmiprof
	dd if=/dev/urandom of=/dev/null bs=64k count=1000
	installed readprof >list
	assert_grep chacha_permute list
	umount /disk/dev /disk/proc /disk/sys
}
