# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# "make shell": the guest in which it gives a prompt.
#
# machine: kernel=6.12
# builds: tools
# needs: readprofile

test_the_tools_run() {
	opctl --version
}
