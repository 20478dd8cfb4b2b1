package store

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func TestAFileWithAnInlineBucketIsVerifiedWholeOnOpening(t *testing.T) {
	dir, draft := Dir{Path: t.TempDir()}, new(Draft)
	draft.put(blockKey("small", 0), []byte("a block"))
	ref, err := dir.Save("facts", draft)
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(dir.Join(ref.Name))
	if err != nil {
		t.Fatal(err)
	}
	for at := 0; at < len(content); at += 7 {
		flipped := slices.Clone(content)
		flipped[at] ^= 0x40
		if err := os.WriteFile(dir.Join(ref.Name), flipped, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := dir.Open(ref); !errors.As(err, new(*Damage)) {
			t.Fatalf("with byte %d flipped: %v", at, err)
		}
	}
}

func TestAPanicIsDamageOnlyIfTheFileIsDamaged(t *testing.T) {
	dir, draft := Dir{Path: t.TempDir()}, new(Draft)
	draft.put(blockKey("small", 0), []byte("a block"))
	ref, err := dir.Save("facts", draft)
	if err != nil {
		t.Fatal(err)
	}
	f, err := dir.Open(ref)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	buggyRead := func() (err error) {
		defer f.guard(&err, debug.SetPanicOnFault(true))
		panic("a slip of ours")
	}
	if err := buggyRead(); errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "a slip of ours") {
		t.Errorf("with a sound file: %v", err)
	}
	if err := os.WriteFile(dir.Join(ref.Name), make([]byte, ref.Size), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := buggyRead(); !errors.Is(err, ErrDamaged) {
		t.Errorf("with a damaged file: %v", err)
	}
}
