# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The metrics, alert rules and units, as promtool and systemd judge them.
# kernels: host
# prepare: tests/monitoring/fetch-prometheus

setup()
{
	PATH=$("$TOP/tests/monitoring/fetch-prometheus"):$PATH
	rules=$TOP/packaging/monitoring/alerts.yml
}

# Of a snapshot that has a series for every metric, and an awkward name.
sample_metrics()
{
	printf '%s\n' \
		"$(head -n 1 "$TOP/tests/unit/data/format-1-x86_64.jsonl")" \
		'{"record":"feature","name":"births","available":true,"needs":"hooks"}' \
		'{"record":"loss","name":"table_full","count":0,"pending":false}' \
		'{"record":"event","id":1,"state":"off","kind":"a","config":"0x0","refcount":1,"origin":"kernel","pmu":"a\"} 1\\x0a\\x5c\\xff"}' \
		'{"record":"user","uid":4294967294,"counter":"perf_mlock","charged":9,"allowance":258,"in_buffers":9}' \
		'{"record":"end","count":5}' | perfaudit metrics --from -
}

test_promtool_accepts_the_metrics()
{
	sample_metrics >text
	expect 0 promtool check metrics <text
	assert_eq "$stdout$stderr" '' 'what promtool says'
}

test_rules_and_docs_name_the_metrics_that_exist()
{
	local made name

	made=$(sample_metrics | awk '$2 == "TYPE" { print $3 }' | sort)
	assert_eq "$(grep -oE '\bperfaudit_[a-z_]+' "$TOP/docs/metrics.md" | sort -u)" \
		"$made" 'the list in docs/metrics.md'
	grep -oE '[ (]perfaudit_[a-z_]+' "$rules" | while read -r name; do
		assert_match "$made" "^${name#(}\$"
	done
}

test_each_alert_fires_and_has_a_quiet_twin()
{
	local cases=$TOP/tests/monitoring/alerts-test.yml alert

	expect 0 promtool check rules --lint-fatal "$rules"
	expect 0 promtool test rules "$cases"
	sed -n 's/.*- alert: //p' "$rules" | while read -r alert; do
		assert grep -q "alertname=\"$alert\"" "$cases"
	done
}

test_systemd_accepts_the_installed_units()
{
	make -s -C "$TOP/tools" install "PREFIX=$PWD" >/dev/null
	expect 0 systemd-analyze verify --man=no lib/systemd/system/perfaudit-metrics.*
	refute_match "$stderr" perfaudit
}
