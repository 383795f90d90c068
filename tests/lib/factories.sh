# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with the factories and cases
# Drives the factories of tests/fixtures/.

# shellcheck source=tests/fixtures/factory.sh
. "$TOP/tests/fixtures/factory.sh"

# Nothing else runs as this user, so its counter starts at 0 with each factory.
readonly VISITOR=4000

held=

# factory_keep FACTORY...: it holds until factory_release.
factory_keep()
{
	factory_start "$@"
	held+=" $f_pid"
}

factory_release()
{
	local pid

	for pid in $held; do
		factory_stop "$pid"
	done
	held=
}

factory_finish()
{
	factory_start "$@"
	factory_stop
}

# assert_user_counter UID PAGES: by the test module's reading, not perfaudit's.
assert_user_counter()
{
	assert_match "$(perfaudit-factory user-counter "uid=$1")" "^counter=$2\$"
}

# start_daemon THING[,THING...] [OPTION...]
start_daemon()
{
	factory_start daemon "keeps=$1" "${@:2}"
}
