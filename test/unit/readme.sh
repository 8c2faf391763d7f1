# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The README's commands for a fresh machine, each in a bare Debian 12 of its own.
#
# slow: it makes four systems, builds the emulator, and runs "make test"
# timeout: 14400

. "$SRC/test/common.sh"

# Those that use the installed module are run by packaging.sh, in a guest.
commands() {
	sed -En 's/ *#.*//; s/^    (make|test\/)/\1/p' "$SRC/README"
}

# bare_root ARGUMENT...: leaves the output in "log"
bare_root() {
	is_debian || skip "it needs Debian"
	[ "$(id -u)" -eq 0 ] || skip "it needs root"
	TMPDIR=$PWD "$SRC/test/bare-root" "$@" >log 2>&1 || fail "$(tail -n 50 log)"
}

assert_hot_list() {
	assert_grep "^source $1" log
	assert_grep '^ *[0-9]+ chacha_permute ' log
}

test_every_command_has_a_case() {
	assert_eq commands "$(commands | paste -sd ';')" "$(
		printf '%s;' 'test/install-packages build' 'make && sudo make install' \
			'make demo' 'make demo PMU=intel'
		echo 'make test'
	)"
}

test_demo() {
	bare_root 'make demo; [ ! -e build/bin ]'
	assert_hot_list timer
}

test_demo_on_counters() {
	bare_root 'make demo PMU=intel'
	assert_hot_list '(pmu|perf)'
}

# Debian's headers stand in for those of the running kernel.
test_build_and_install() {
	# shellcheck disable=SC2016 # for the inner shell
	bare_root 'test/install-packages build
		apt-get -qy --no-install-recommends install sudo kmod linux-headers-amd64
		ln -s /lib/modules/*-amd64 "/lib/modules/$(uname -r)"
		make && sudo make install
		opctl --version
		modinfo /lib/modules/*-amd64/updates/nmiprof.ko'
	assert_grep '^name: +nmiprof$' log
}

test_make_test() {
	bare_root -c 'make test'
	assert_grep '^[0-9]+ passed, 0 failed' log
}
