package message

import (
	"slices"
	"strings"
	"testing"
)

func TestRevertReason(t *testing.T) {
	t.Parallel()
	const trailer = "This reverts commit 0123456789abcdef0123456789abcdef01234567"
	for text, want := range map[string]string{
		"Revert \"Cache less\"\n\n" + trailer + ".\n":                                                       "",
		"OCPBUGS-1: Revert \"Cache less\"\n\n" + trailer + ", reversing\nchanges made to 89abcdef.\n":       "",
		"Undo the tweak, as the cause\nis mended\n\nRevert \"Cache less\"\n\n" + trailer + ".":              "Undo the tweak, as the cause is mended.",
		"Revert \"Cache less\"\n\n" + trailer + ".\nIt broke logins.\n\nSigned-off-by: Ann <a@example.com>": "It broke logins.",
		strings.Repeat("größe ", 100):                                                                       strings.TrimSpace(strings.Repeat("größe ", 40)) + "…",
	} {
		if got := RevertReason(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestPRsRevertedInProse(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]int{
		"this change reverts the fix from PR 278 that miscounted": {278},
		"Reverts #12, and\nreverts PR #13":                        {12, 13},
		"It reverts the timeout, which broke #14":                 nil,
	} {
		if got := PRsRevertedInProse(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
}
