package pathways

// A neuron is a leaky tank of energy that fires when it holds 1.
const (
	runTicks    = 24   // in the run that each row gives each of its channels, from empty tanks
	spikeEnergy = 0.9  // below 1, so one spike alone fires no neuron
	retention   = 0.98 // of a tank's energy from one tick to the next
)

// activity[d] is the share of a run's ticks in which a cell d links from a driven port fires. It ends with the
// deepest that fires at all. A neuron has one input, so its spikes depend on its depth alone, and this one run
// down a chain of tanks stands for every run.
var activity = func() (rates []float64) {
	var arriving [runTicks]bool
	for tick := range arriving {
		arriving[tick] = true
	}
	for spikes := runTicks; spikes > 0; {
		rates = append(rates, float64(spikes)/runTicks)
		arriving, spikes = relay(arriving)
	}
	return rates
}()

// relay runs one tank. It returns the ticks at which its spikes arrive at the next, and how often it fired.
func relay(arriving [runTicks]bool) (leaving [runTicks]bool, spikes int) {
	energy := 0.0
	for tick, spike := range arriving[:runTicks-1] { // a spike fired in the last tick would arrive too late
		if spike {
			energy += spikeEnergy
		}
		if energy >= 1 {
			energy--
			leaving[tick+1] = true
			spikes++
		}
		energy = float64(energy * retention)
	}
	return leaving, spikes
}
