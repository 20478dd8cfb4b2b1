package ingest

import (
	"errors"
	"fmt"
	"io"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/contents"
)

// ErrNotExecutable means that a file is no executable at all.
var ErrNotExecutable = errors.New("it is no executable")

// ReadProgram reads a Go executable, as it would one inside an image. It never runs it.
func ReadProgram(name string, file *io.SectionReader) (*fact.Program, error) {
	head := make([]byte, 16)
	if _, err := file.ReadAt(head, 0); err != nil || !contents.IsExecutable(head) {
		return nil, fmt.Errorf("%s: %w", name, ErrNotExecutable)
	}
	program := contents.ReadProgram(file)
	switch {
	case program == nil:
		return nil, fmt.Errorf("%s is an executable, but no Go program", name)
	case program.Problem != "":
		return nil, fmt.Errorf("%s cannot be read: %s", name, program.Problem)
	}
	embedded, err := contents.EmbeddedIn(file)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	for _, e := range embedded {
		program.Embeds = append(program.Embeds, e.Name)
	}
	program.Path = name
	return program, nil
}
