# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Architectures go by Debian's names for them.

# arch_of KERNEL-NAME
arch_of() {
	case ${1##*-} in
	alpha | arm64 | armhf | i386 | ppc64el | riscv64 | sparc64) echo "${1##*-}" ;;
	*) echo amd64 ;;
	esac
}

# triplet ARCH
triplet() {
	case $1 in
	amd64) echo x86_64-linux-gnu ;;
	arm64) echo aarch64-linux-gnu ;;
	armhf) echo arm-linux-gnueabihf ;;
	i386) echo i686-linux-gnu ;;
	ppc64el) echo powerpc64le-linux-gnu ;;
	*) echo "$1-linux-gnu" ;;
	esac
}

# Debian 12 has no packages for these, only compilers and C libraries.
is_port() {
	case $1 in alpha | riscv64 | sparc64) ;; *) return 1 ;; esac
}

# kbuild_variables ARCH
kbuild_variables() {
	case $1 in
	amd64) return ;;
	armhf) printf ARCH=arm ;;
	ppc64el) printf ARCH=powerpc ;;
	riscv64) printf ARCH=riscv ;;
	*) printf %s "ARCH=$1" ;;
	esac
	echo " CROSS_COMPILE=$(triplet "$1")- CC=$(triplet "$1")-gcc-12"
}
