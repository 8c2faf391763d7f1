# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Installing: by make, as static programs, and as Debian packages.
#
# slow: it builds everything several times, and makes two Debian systems
# timeout: 3600

. "$SRC/test/common.sh"
. "$SRC/test/qemu/debian.sh"

# A repository of the checkout as it stands, with nothing built in it.
copy_checkout() {
	mkdir nmiprof
	(cd "$SRC" && git ls-files -z --cached --others --exclude-standard |
		tar -c --null --ignore-failed-read -T -) | tar -x -C nmiprof
	git -C nmiprof init -q
	git -C nmiprof add .
	git -C nmiprof -c user.name=test -c user.email=test@localhost commit -qm copy
}

use_kernel() {
	kernel=$("$SRC/test/qemu/kernel" 6.1)
	release=$(cat "$kernel/release")
}

# make_system MMDEBSTRAP-OPTION...: a new Debian with kernel headers, in root/
make_system() {
	suite=bookworm
	apt_sources | grep -v '^deb-src' >sources.list
	mmdebstrap --variant=essential --include="kmod,linux-headers-$release" "$@" \
		bookworm root.tar sources.list
	mkdir root
	tar -xf root.tar -C root --no-same-owner --exclude './dev/*'
	rm root.tar
}

profile_in_a_guest() {
	{
		echo "# disk: 2G $PWD/root"
		cat "$SRC/test/qemu/installed.sh"
	} >installed.sh
	KERNEL='' "$SRC/test/run" ./installed.sh
}

test_install_and_uninstall() {
	use_kernel
	copy_checkout
	set -- -C nmiprof -j2 KDIR="$kernel/build" DESTDIR="$PWD/stage" PREFIX=/opt/np
	make "$@" install
	assert_eq version "$(modinfo -F version "stage/lib/modules/$release/updates/nmiprof.ko")" \
		"$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' nmiprof/dkms.conf)"
	stage/opt/np/bin/opctl --version
	ls stage/opt/np/share/man/man1/readprof.1 stage/opt/np/lib/libperfctr.so
	assert_eq "what git does not ignore" "$(git -C nmiprof status --short)" ''

	make "$@" uninstall
	assert_eq "left installed" "$(find stage ! -type d)" ''
	make -C nmiprof clean
	assert_eq "left built" "$(git -C nmiprof status --short --ignored)" ''
}

test_missing_headers_are_named() {
	assert_fails 'No kernel headers in /absent' make -C "$SRC" module KDIR=/absent
}

test_static_programs_need_only_busybox() {
	make -C "$SRC/tools" -j2 static O="$BUILD"
	cat >static.sh <<-'END'
		# machine: kernel=6.12
		# files: build/static/bin
		test_static() {
			mkdir -p bare/dev bare/proc bare/sys bare/tmp
			cp "$BUILD"/static/bin/* bare
			for dir in dev proc sys; do mount --bind /$dir bare/$dir; done
			trap 'umount -l bare/dev bare/proc bare/sys' EXIT
			insmod /nmiprof.ko
			hot_loop 100000000000 &
			chroot bare /opctl record -a -o /recording /readprof >list
			assert_grep total list
			chroot bare /opctl report -i /recording >report
			assert_grep hot_loop report
			kill $!
			chroot bare /opctl selftest
			umount bare/dev/oprofile
		}
	END
	"$SRC/test/run" ./static.sh
}

test_debian_packages() {
	is_debian || skip "it needs Debian"
	use_kernel
	copy_checkout
	(cd nmiprof && dpkg-buildpackage -us -uc)
	lintian --fail-on error,warning ./*.changes
	for package in "$PWD"/*.deb; do
		case $package in *-dbgsym_*) ;; *) set -- "$@" --include="$package" ;; esac
	done
	make_system --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount "$@"
	ls "root/lib/modules/$release/updates/dkms/nmiprof.ko"
	profile_in_a_guest
}

test_git_clone_and_make_install() {
	is_debian || skip "it needs Debian"
	use_kernel
	copy_checkout
	git clone -q --bare nmiprof nmiprof.git
	make_system --include="git $(packages build | xargs)" \
		--customize-hook='copy-in nmiprof.git /srv' \
		--customize-hook="chroot \"\$1\" env -i PATH=/usr/bin:/usr/sbin sh -ec '
			chown -R root /srv/nmiprof.git
			git clone file:///srv/nmiprof.git /tmp/nmiprof
			make -C /tmp/nmiprof -j2 install KDIR=/lib/modules/$release/build
			rm -r /tmp/nmiprof /srv/nmiprof.git'"
	profile_in_a_guest
}
