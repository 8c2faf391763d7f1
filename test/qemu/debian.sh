# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Fetches Debian's packages for any $suite and $arch from this machine's own
# mirror, with an apt state of our own.  Nothing is installed.

# mirrors SUFFIX: where this machine gets its own release, with that suffix
mirrors() {
	# shellcheck disable=SC2016 # apt expands these fields, not the shell
	apt-get indextargets --no-release-info \
		--format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
		awk -v release="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)$1" \
			'$2 == release && $3 == "main" { print $1 }' | sort -u
}

apt_sources() {
	_release=${suite:?}
	_release=${_release%-backports}
	_key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	for _uri in $(mirrors ''); do
		echo "deb $_key $_uri $_release main"
		echo "deb-src $_key $_uri $_release main"
		[ "$suite" = "$_release" ] || echo "deb $_key $_uri $suite main"
	done
	for _uri in $(mirrors -security); do
		echo "deb $_key $_uri $_release-security main"
		echo "deb-src $_key $_uri $_release-security main"
	done
}

# private_apt apt-get|apt-cache ARGUMENT...
private_apt() {
	_state=$CACHE/apt/$suite-${arch:?}
	_program=$1
	shift
	case $suite in *-backports) set -- -t "$suite" "$@" ;; esac
	flock "$_state/lock" "$_program" -q \
		-o Dir::Etc::SourceList="$_state/sources.list" \
		-o Dir::Etc::SourceParts=/dev/null \
		-o Dir::Etc::PreferencesParts=/dev/null \
		-o Dir::State::Lists="$_state/lists" -o Dir::State::Status=/dev/null \
		-o Dir::Cache="$_state" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o APT::Architecture="$arch" -o APT::Architectures="$arch" \
		-o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
}

# Brings the lists up to date, if they are more than an hour old.
apt_refresh() {
	is_debian || die "only Debian can fetch this; see Documentation/testing.rst"
	_state=$CACHE/apt/$suite-$arch
	mkdir -p "$_state/lists/partial" "$_state/archives/partial"
	[ -z "$(find "$_state" -maxdepth 1 -name fresh -mmin -60)" ] || return 0
	apt_sources >"$_state/sources.list"
	[ -s "$_state/sources.list" ] || die "apt has no Debian mirror configured"
	# A third party's repository fails the signature check; Debian's suffices.
	if quietly private_apt apt-get update; then
		touch "$_state/fresh"
	fi
}

# depends PACKAGE EXTENDED-REGEX: its direct dependencies with such names
depends() {
	private_apt apt-cache depends "$1" |
		awk -v name="$2" '$1 ~ /Depends:$/ && $2 ~ name { print $2 }' | sort -u
}

# extract DIRECTORY: empties the current directory's packages into it
extract() {
	mkdir -p "$1"
	set +f
	for _deb in *.deb; do
		dpkg-deb --fsys-tarfile "$_deb" |
			tar -x --keep-directory-symlink --no-same-owner -C "$1" || exit
		rm "$_deb"
	done
}

# unpack DIRECTORY PACKAGE...
unpack() {
	_root=$1
	shift
	note "fetching $*"
	quietly private_apt apt-get download "$@" || exit
	extract "$_root"
}

# unpack_system DIRECTORY PACKAGE...: with all that they depend on
unpack_system() {
	_root=$1
	shift
	note "fetching $* from $suite for $arch"
	quietly private_apt apt-get install -y --download-only \
		--no-install-recommends -o Dir::Cache::Archives="$PWD" "$@" || exit
	rm -r lock partial
	for _dir in bin lib lib64 sbin; do
		mkdir -p "$_root/usr/$_dir"
		ln -s "usr/$_dir" "$_root/$_dir"
	done
	extract "$_root"
	# So that the tree serves wherever it lies.
	find "$_root/usr/lib" "$_root/usr/lib64" -lname '/*' | while read -r _link; do
		ln -sfnr "$_root$(readlink "$_link")" "$_link"
	done
}

# unpack_linux VERSION PATTERN...: these files of Debian's source of Linux
unpack_linux() {
	_package=linux-source-$1
	shift
	unpack package "$_package"
	tar -xf "package/usr/src/$_package.tar.xz" --strip-components 1 \
		--wildcards "$@" || exit
	rm -r package
}
