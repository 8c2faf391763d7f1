#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The other old names are links to opctl, but scripts run "bash opcontrol".
# Found that way, through PATH, this script does not learn its own directory.
if [ -f "$0" ]; then
	self=$(readlink -f "$0")
	[ ! -x "${self%/*}/opctl" ] || exec "${self%/*}/opctl" opcontrol "$@"
fi
exec opctl opcontrol "$@"
