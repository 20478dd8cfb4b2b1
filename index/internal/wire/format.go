package wire

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrTooNew reports a file of a later format than the program reads.
var ErrTooNew = errors.New("written by a newer reldex")

// FormatOf reads the number in a file's first line, such as "reldex index format 2".
// Every format of an index or a bundle starts with such a line.
func FormatOf(file []byte, magic string, newest int) (int, error) {
	line, _, _ := bytes.Cut(file, []byte("\n"))
	number, ok := strings.CutPrefix(string(line), magic)
	format, err := strconv.Atoi(number)
	switch {
	case !ok || err != nil || format < 1:
		return 0, fmt.Errorf("it does not start with %q", magic+"N")
	case format > newest:
		return 0, fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrTooNew, format, newest)
	}
	return format, nil
}
