package fleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index/update"
)

// Each step of a history is a letter: x lacks the fix, f has it, and u cannot be judged. A capital one was completed.
// The nth starts at second 10n, and ends 5 seconds later.
func TestAReleaseRunsUntilALaterUpdateIsComplete(t *testing.T) {
	for history, want := range map[string]string{
		"F":    "",
		"X":    "exposed 0-",
		"XF":   "exposed 0-15",
		"Xf":   "exposed 0-",
		"XXfF": "exposed 0-35",
		"Fx":   "exposed 10-",
		"FxF":  "exposed 10-25",
		"XFXF": "exposed 0-15, exposed 20-35",
		"XUF":  "exposed 0-15, unknown 15-25",
		"UXF":  "unknown 0-10, exposed 10-25",
		"uF":   "unknown 0-15",
		"XuF":  "exposed 0-25",
		"Fu":   "unknown 10-",
	} {
		var steps []update.Step
		for i, letter := range history {
			steps = append(steps, update.Step{
				Version: strings.ToLower(string(letter)), IsComplete: letter < 'a',
				Started: time.Unix(int64(10*i), 0), Completed: time.Unix(int64(10*i+5), 0),
			})
		}
		var got []string
		for _, s := range Stretches(steps, func(s update.Step) Exposure { return map[string]Exposure{"x": Exposed, "u": Unknown}[s.Version] }) {
			words := fmt.Sprint(map[Exposure]string{Exposed: "exposed ", Unknown: "unknown "}[s.Exposure], s.From.Unix(), "-")
			if !s.IsOngoing {
				words += fmt.Sprint(s.To.Unix())
			}
			got = append(got, words)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", history, got, want)
		}
	}
}
