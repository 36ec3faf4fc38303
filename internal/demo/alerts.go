package demo

import (
	"math/rand/v2"
	"slices"

	"github.com/basindb/basin/api"
)

var alerts = Exhibit{
	Name: "demo-alerts", About: "alerts that fire together in incidents",
	Settings: api.Settings{Kind: api.KindPathways, Side: 8},
	Question: Question{
		"Which alerts come with a full disk?",
		[]string{"demo-alerts", "items=disk_full"},
	},
	rowsPerLesson: 600, lesson: eachRow(drawIncident),
}

// An incident raises its first alert always, and each later one less surely.
var incidents = [][]string{
	{"disk_full", "db_slow", "backup_failed", "replica_lag"},
	{"link_down", "packet_loss", "dns_errors", "vpn_drops"},
	{"memory_leak", "oom_kill", "pod_restarts", "gc_pauses"},
	{"cert_expired", "tls_errors", "login_failed"},
	{"fan_failed", "cpu_hot", "throttling"},
	{"traffic_spike", "queue_depth", "http_503", "autoscaling"},
}

func drawIncident(random *rand.Rand) (incident basket) {
	const (
		lessSurely = 0.14 // for each place down the list
		falseAlarm = 0.1  // the chance of one more alert, from anywhere
	)
	for i, alert := range incidents[random.IntN(len(incidents))] {
		if random.Float64() >= lessSurely*float64(i) {
			incident.Items = append(incident.Items, alert)
		}
	}
	if all := slices.Concat(incidents...); random.Float64() < falseAlarm {
		incident.Items = append(incident.Items, all[random.IntN(len(all))])
	}
	return incident
}
