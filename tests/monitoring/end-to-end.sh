# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# From a fault in a guest, through node_exporter and Prometheus on loopback, to
# a firing alert. The servers are the case's processes, and end with it.
# kernels:
# kernels-full: host
# prepare: tests/monitoring/fetch-prometheus
# timeout: 1800

# serve NAME COMMAND...: on a port that the kernel picks. Sets $address.
serve()
{
	local listening='msg="Listening on" address=(127.0.0.1:[0-9]+)'

	timeout --foreground 300 "${@:2}" --web.listen-address=127.0.0.1:0 2>"$1.log" &
	until [[ -f $1.log && $(<"$1.log") =~ $listening ]]; do
		kill -0 $! || fail "$1 ended: $(<"$1.log")"
		sleep 0.1
	done
	address=${BASH_REMATCH[1]}
}

query()
{
	promtool query instant "http://$address" "$1"
}

has_answer()
{
	kill -0 $! || fail "Prometheus ended with no answer to $1: $(<prometheus.log)"
	[[ $(query "$1" 2>/dev/null) == *'=>'* ]]
}

test_a_leak_in_a_guest_raises_an_alert()
{
	PATH=$("$TOP/tests/monitoring/fetch-prometheus"):$PATH
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/tools/vm/run" --kernel museum --fixtures --out guest -- bash -ec '
		modprobe perfaudit
		perfaudit metrics "$OUT/healthy"
		echo 1 >/sys/module/museum/parameters/siblings
		perfaudit-factory siblings threads=25 </dev/null >/dev/null
		perfaudit metrics "$OUT/leaking"'

	mkdir textfiles
	cp guest/healthy textfiles/perfaudit.prom
	serve exporter prometheus-node-exporter --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory=textfiles
	cat >prometheus.yml <<-EOF
		global: { scrape_interval: 1s, evaluation_interval: 1s }
		rule_files: [ "$TOP/packaging/monitoring/alerts.yml" ]
		scrape_configs:
		  - { job_name: node, static_configs: [ targets: [ "$address" ] ] }
	EOF
	serve prometheus prometheus --config.file=prometheus.yml --storage.tsdb.path=data

	# Once the rules have seen the healthy guest.
	wait_until has_answer 'count_over_time(instance:perfaudit_events:sum[5m]) > 1'
	assert has_answer 'node_textfile_scrape_error == 0'
	assert has_answer 'perfaudit_verdict{verdict="clean"} == 1'
	refute has_answer ALERTS

	mv guest/leaking textfiles/perfaudit.prom
	wait_until has_answer 'ALERTS{alertname="PerfauditFinding",class="leaked-event",alertstate="firing"}'
	assert_match "$(query 'perfaudit_finding_objects{class="leaked-event"}')" '=> 25 '
}
