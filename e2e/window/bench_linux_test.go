package window

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkWindow sets the window against a blank one, in turns: from exec until a
// pixel of the page is on the screen, and the memory of its processes once idle.
func BenchmarkWindow(b *testing.B) {
	programs := []string{build(b, "."), build(b, "./e2e/window/blank")}
	s := newScreen(b)
	s.withHistory("{idle: {kind: cli-stdin, bin: 'true'}}")
	var paint, memory [2][]float64
	for range 8 {
		for i, program := range programs {
			began := time.Now()
			stop := s.start(s.command(program))
			for !s.painted() {
				time.Sleep(5 * time.Millisecond)
			}
			paint[i] = append(paint[i], time.Since(began).Seconds()*1000)
			time.Sleep(4 * time.Second)
			memory[i] = append(memory[i], s.windowMegabytes())
			stop()
			s.Until("the window has gone", func() bool { return !s.painted() && !s.Running("WebKit") })
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, sides := range map[string][2][]float64{"paint": paint, "memory": memory} {
		ours, blank := median(sides[0][1:]), median(sides[1][1:])
		b.ReportMetric(ours, name+"-troika")
		b.ReportMetric(blank, name+"-blank")
		b.ReportMetric(ours/blank, name+"-ratio")
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// windowMegabytes sums the proportional set size of the program and its web view.
func (s *screen) windowMegabytes() (total float64) {
	for _, process := range s.Processes() {
		if !strings.Contains(process.Command, "troika-desktop") && !strings.Contains(process.Command, "WebKit") {
			continue
		}
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", process.PID))
		if found := regexp.MustCompile(`Pss:\s+(\d+)`).FindSubmatch(rollup); found != nil {
			kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
			total += kilobytes / 1000
		}
	}
	return total
}
