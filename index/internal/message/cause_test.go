package message_test

import (
	"slices"
	"testing"

	"github.com/reldex/reldex/index/internal/message"
)

func TestCauses(t *testing.T) {
	t.Parallel()
	for sentence, want := range map[string][]message.Cause{
		"Fixes a bug introduced by #41 which ends in a panic":                {{PR: 41}},
		"PR #41 introduced a regression in the probes.":                      {{PR: 41}},
		"#41 accidentally broke the probes.":                                 {{PR: 41}},
		"Regression from https://github.com/example/net/pull/41.":            {{PR: 41}},
		"The probes were broken by commit 1a2b3c4d.":                         {{Hash: "1a2b3c4d"}},
		`Fixes: 1a2b3c4d5e ("Speed up the probes")`:                          {{Hash: "1a2b3c4d5e"}},
		"The leak was caused by the fix for OCPBUGS-7.":                      {{Bug: "OCPBUGS-7"}},
		"Regression from https://github.com/example/other/pull/41.":          nil,
		"Regression from example/other#41.":                                  nil,
		"Use the flags that were introduced in PR #41.":                      nil,
		"Follow-up to #41.":                                                  nil,
		"Fixes #41":                                                          nil,
		"Fixes: OCPBUGS-7":                                                   nil,
		"OCPBUGS-7: Mend the broken link (#41)":                              nil,
		"Fix the timeout caused by 41 retries, as #42 did for the operator.": nil,
	} {
		if got := message.Causes(sentence, "github.com/example/net"); !slices.Equal(got, want) {
			t.Errorf("%q blames %v, want %v", sentence, got, want)
		}
	}
}
