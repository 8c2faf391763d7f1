# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The helper processes that read other people's files.

test_results_come_back_whole() {
	worker-properties results
}

test_a_failure_costs_one_job() {
	worker-properties failures
}

test_one_mount_cannot_take_all_workers() {
	worker-properties shares
}
